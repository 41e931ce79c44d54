// Showing and marking one answer: by the rubric's lines or, where it has choices, by saying which it meant.
import { byId, make, round, typed } from "./dom.js";
import { settles } from "./work.js";

const comment = byId("comment");
const boxes = () => [...byId("rubric").querySelectorAll("input")];
const ticked = () => boxes().flatMap((box, index) => (box.checked ? [index] : []));
const total = (lines) => lines.reduce((sum, line) => sum + line.points, 0);
const indexesOf = (group, test) => group.options.flatMap((option, index) => (test(option) ? [index] : []));

function ticksIn(group, verdict) {
  if (!group.options.length) return verdict.ticks ?? [];
  if (verdict.chosen?.length) return indexesOf(group, (option) => verdict.chosen.includes(option.letter));
  return verdict.credit === 1 ? indexesOf(group, (option) => option.right) : [];
}

// The credit here is only for show until the server's comes.
function verdictFor(group, ticks, words = typed(comment)) {
  const { options, rubric } = group;
  if (options.length && ticks.length) {
    const right = options.filter((option) => option.right).length;
    const hits = ticks.filter((index) => options[index].right).length;
    const credit = Math.max(0, hits / right - (ticks.length - hits) / (options.length - right));
    return { chosen: ticks.map((index) => options[index].letter), comment: words, credit };
  }
  const lines = (isMet) => rubric.filter((_, index) => ticks.includes(index) === isMet);
  const [met, missed] = [true, false].map((isMet) => lines(isMet).map((line) => line.text));
  return { met, missed, comment: words, ticks, credit: total(lines(true)) / total(rubric) };
}

function row(group, index, html, aside) {
  const type = group.options.length && !group.several ? "radio" : "checkbox";
  const parts = [make("input", { type, name: "line" }), make("div", { html }), make("span", { className: "muted" }, aside)];
  return make("label", {}, index < 9 && make("kbd", {}, `${index + 1}`), ...parts);
}

function rubricOf(group) {
  const worth = (line) => `${round((group.points * line.points) / total(group.rubric))}`;
  if (group.options.length) {
    const named = (option) => (option.letter.length === 1 ? `${option.letter}) ` : "") + option.html;
    const rows = group.options.map((option, index) => row(group, index, named(option), option.right && "✓ right"));
    return [make("b", {}, "Which did they mean?"), ...rows];
  }
  const model = make("details", { className: "muted", open: true }, make("summary", {}, "Model answer"), make("div", { html: group.model }));
  return [...group.rubric.map((line, index) => row(group, index, line.html, worth(line))), ...(group.model ? [model] : [])];
}

export const answerView = {
  noun: "Answer",
  saveLabel: "Save the ticks",
  label: (piece) => piece.text,
  score: (piece, verdict) => (verdict.credit === null ? "a mark for another rubric" : `${round(verdict.credit * piece.group.points)} / ${round(piece.group.points)}`),
  details: (piece, verdict) => [...(verdict.chosen ?? verdict.met ?? []), verdict.comment && `“${verdict.comment}”`].filter(Boolean).join("; "),

  show(piece, verdicts, draft) {
    const shown = draft ?? (verdicts.length === 1 ? verdicts[0] : {});
    const ticks = ticksIn(piece.group, shown);
    byId("answer").textContent = piece.text;
    byId("doubt").textContent = piece.doubt;
    byId("rubric").replaceChildren(...rubricOf(piece.group));
    boxes().forEach((box, index) => (box.checked = ticks.includes(index)));
    comment.value = shown.comment ?? "";
  },

  draft(piece, verdicts) {
    const before = verdicts.length === 1 ? verdicts[0] : {};
    const isEdited = String(ticked()) !== String(ticksIn(piece.group, before)) || typed(comment) !== (before.comment ?? "").trim();
    return isEdited ? verdictFor(piece.group, ticked()) : null;
  },

  state(piece, verdicts) {
    const shown = this.draft(piece, verdicts) ?? (settles(verdicts) ? verdicts[0] : null);
    return shown ? this.score(piece, shown) : `worth ${round(piece.group.points)}`;
  },

  // `page` has what a view may do: save, move on, and give a hint.
  action(key, piece, page) {
    const { group } = piece;
    const give = (ticks, words) => page.mark(verdictFor(group, ticks, words));
    const all = group.options.length ? indexesOf(group, (option) => option.right) : group.rubric.map((_, index) => index);
    const box = /^[1-9]$/.test(key) && boxes()[key - 1];
    if (box) return () => box.click();
    return {
      enter() {
        if (this.draft(piece, page.seen)) give(ticked());
        else if (settles(page.seen)) page.moveOn();
        else page.hint("Nothing is ticked. For no marks, press 0.");
      },
      f: () => give(all),
      0: () => give([]),
      s() {
        const last = page.history.findLast((step) => step.piece.group.name === group.name && settles(step.wanted))?.wanted[0];
        if (last) give(ticksIn(group, last), last.comment ?? "");
      },
      c: () => comment.focus(),
    }[key]?.bind(this);
  },
};
