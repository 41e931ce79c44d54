"""What the page asks of the server. It sends one request at a time: a mark to save, if any, and where it is."""

import threading
from typing import Annotated, Any

import msgspec
from flask import Flask, Response, request

from grader.classroom.background_refresh import BackgroundRefresh
from grader.files.results import read_whole_result
from grader.model.errors import UserError
from grader.model.hand_in import version_of
from grader.model.marks import LineNote
from grader.report import findings, markdown
from grader.report.source import source_lines
from grader.review import presence
from grader.review.board import Board, Verdict
from grader.review.pieces import PieceGroup
from grader.web.server import create_app

TabName = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f-]{1,40}\Z")]


class MarkChange(msgspec.Struct):
    id: str
    seen: list[Verdict]  # what the marker was shown
    wanted: list[Verdict]


class Sync(msgspec.Struct):
    tab: TabName
    turn: int = 0
    marker: str = ""
    since: int = 0  # the board's serial, as the page last heard it
    at: str = ""
    following: str = ""
    change: MarkChange | None = None


def review_app(
    board: Board, refresher: BackgroundRefresh, marker: str, token: str | None = None, secret: str = ""
) -> Flask:
    app = create_app("review", token)
    lock = threading.Lock()

    @app.get("/")
    def page() -> str:
        return app.jinja_env.get_template("review.html").render(board=board, marker=marker, secret=secret)

    @app.post("/sync")
    def sync() -> Response:
        try:
            asked = msgspec.json.decode(request.get_data(), type=Sync)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UserError(f"That is not a mark ({error}). Reload the page.") from error
        with lock:
            others = presence.claim(board.out, asked.tab, asked.turn, asked.marker, asked.at, asked.following)
            marks_before, outcome = board.marks, ""
            board.follow()
            if change := asked.change:
                outcome = "gone"
                if board.knows(change.id):
                    outcome = "saved" if board.save(change.id, change.seen, change.wanted) else "clash"
                    board.follow()
            if board.marks is not marks_before:
                refresher.soon()
            reply = {
                "outcome": outcome,
                "serial": board.serial,
                "verdicts": board.verdicts_since(asked.since),
                "reread": board.reread,
                "others": others,
                "problem": refresher.problem,
            }
            if board.groups_serial > asked.since:
                reply |= {"groups": [*map(_group, board.groups)], "held": board.held}
            return _json(reply)

    @app.get("/code/<id>")
    def code(id: str) -> Response:
        if not (piece := board.pieces.get(id)) or piece.key[0] != "code":
            raise UserError("There is no such code. Reload the page.")
        _, student, exercise, version = piece.key
        result = read_whole_result(board.out, student)
        if version_of(files := result.files(exercise)) != version:
            raise UserError("This student has handed in other code since. Press N.")
        section = next(section for section in findings.sections(result) if section.item.id == exercise)
        earlier = [mark for mark in board.marks.code_marks.get((student, exercise), ()) if mark.version != version]
        return _json(
            {
                "files": {name: source_lines(source) for name, source in files.items()},
                "texts": {name: [line.strip() for line in source.split("\n")] for name, source in files.items()},
                "earned": sum(check.score for check in section.item.checks),
                "tally": section.tally,
                "remarks": [*section.item.notes, *(found.hint for found in section.findings if found.hint)],
                "is_overridden": section.item.override is not None,
                "earlier": [_moved(note, files) for mark in earlier[:1] for note in mark.notes],
            }
        )

    return app


def _group(group: PieceGroup) -> dict[str, Any]:
    options = [
        {"html": markdown.prose(one.text), "letter": one.letter, "right": one.right} for one in group.key.options
    ]
    return {
        "name": f"{group.item} {group.question}" if group.question else f"Code: {group.item}",
        "is_code": not group.question,
        "points": group.points,
        "ask": markdown.render(group.ask) if group.question else markdown.prose(group.ask),
        "model": markdown.render(group.key.model_answer) if group.key.model_answer else "",
        "options": options,
        "several": group.key.several,
        "rubric": [{"html": markdown.render(one.text), "text": one.text, "points": one.points} for one in group.rubric],
        "pieces": [{"id": p.id, "text": p.text, "doubt": p.doubt, "students": p.students} for p in group.pieces],
    }


def _moved(note: LineNote, files: dict[str, str]) -> LineNote:
    """A note on an earlier version: at the nearest line with the same text, or else on the whole file."""
    file = note.file if note.file in files else ""
    lines = files.get(file, next(iter(files.values()), "")).split("\n")
    alike = [number for number, line in enumerate(lines, 1) if note.code and line.strip()[:200] == note.code]
    line = min(alike, key=lambda number: abs(number - note.line), default=0)
    return msgspec.structs.replace(note, file=file, line=line)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value, enc_hook=str), mimetype="application/json")
