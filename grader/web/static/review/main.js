// Moving through the work, by keyboard or pointer. The next piece shows at once, and marks are sent behind it.
import { answerView } from "./answer.js";
import { codeView } from "./code.js";
import { button, byId, make, plural, redraw, shorten, typed } from "./dom.js";
import { keepInStep, link, syncSoon } from "./link.js";
import { isMarked, nextAmong, roundOf, same, settles, verdictsOf, work } from "./work.js";

const DOUBLE_MS = 600; // a second press within this is a slip: nobody has read the next piece yet
const MOST_UNSAVED = 10;

const root = byId("review");
const drafts = new Map(); // by id: ticks and words that were left without saving
const viewOf = (piece) => (piece.group.is_code ? codeView : answerView);
const marker = () => typed(byId("marker")) || byId("marker").defaultValue;
const waits = (piece) => !isMarked(piece) || drafts.has(piece.id);
const isStopped = () => Boolean(link.trouble) || work.outbox.length >= MOST_UNSAVED;
const draftNow = () => page.piece && viewOf(page.piece).draft(page.piece, page.seen);

let isStarting = true;
let isIdle = true; // no piece was free, so the page takes the next that is
let offered = null; // while idle, the piece that this page has asked for
let lastShown = null; // whose round the closing screen is about
let paused = { key: "", at: 0 };
let wasCutOff = false;
let pressed = "";
let hint = "";

const page = {
  piece: null, // null on the closing screen
  seen: [], // its verdicts, as they were when it was shown
  history: [],
  describe,
  hint: (text) => (hint = text),
  pause: (key) => (paused = { key, at: performance.now() }),

  save(verdicts, seen = page.seen) {
    const wanted = verdicts.map((verdict) => ({ ...verdict, by: marker() }));
    const change = { id: page.piece.id, piece: page.piece, seen, wanted };
    if (!send(change)) return false;
    page.history.push(change);
    page.seen = wanted;
    describe();
    return true;
  },
  saveReason: (id, points, seen) => send({ id, seen, wanted: [{ points, by: marker() }] }),
  mark(verdict) {
    if (page.save([verdict])) page.moveOn(true);
  },
  moveOn(isSaved = false) {
    page.pause(pressed);
    if (isSaved) drafts.delete(page.piece.id);
    show(following(), !isSaved);
  },
};

function send(change) {
  if (isStopped()) return false;
  work.outbox.push(change);
  syncSoon();
  return true;
}

const following = () => nextAmong(roundOf(page.piece ?? lastShown), page.piece, waits);

function show(piece, keepsDraft = true) {
  if (page.piece && keepsDraft) {
    if (draftNow()) drafts.set(page.piece.id, draftNow());
    else drafts.delete(page.piece.id);
  }
  piece = piece && (work.pieces.get(piece.id) ?? piece);
  Object.assign(page, { piece: piece ?? null, seen: piece ? verdictsOf(piece.id) : [] });
  [lastShown, hint, offered] = [piece ?? lastShown, "", null];
  isIdle = !piece && !following();
  byId("marking").hidden = !piece;
  byId("finished").hidden = Boolean(piece);
  byId(piece ? "piece" : "finished").prepend(byId("given"));
  if (piece) {
    byId("marking").classList.toggle("code", piece.group.is_code);
    byId("ask").innerHTML = piece.group.ask;
    byId("save").lastChild.textContent = viewOf(piece).saveLabel;
    viewOf(piece).show(piece, page.seen, drafts.get(piece.id), page);
    drafts.delete(piece.id);
  }
  describe();
  syncSoon();
  byId(piece ? "answer" : "finished").focus({ preventScroll: true });
  bringIntoView(piece ? [byId("ask"), byId("piece")] : [byId("finished")]);
}

// The question too, unless it would push the answer off the screen.
function bringIntoView(parts) {
  const [first, last] = [parts[0], parts.at(-1)].map((part) => part.getBoundingClientRect().top);
  const top = (last - first < innerHeight / 3 ? first : last) - byId("alerts").offsetHeight - 8;
  if (top < 0 || last > innerHeight / 2) scrollBy(0, top);
}

function said(piece, verdicts, inFull = false) {
  if (!piece) return verdicts.map((verdict) => `${verdict.points}`).join(" or ") || "nothing";
  const view = viewOf(piece);
  const details = (verdict) => (inFull && view.details(piece, verdict) ? ` (${view.details(piece, verdict)})` : "");
  const told = (verdict) => `${inFull ? `${verdict.by || "Someone"} gave ` : ""}${view.score(piece, verdict)}${details(verdict)}`;
  return verdicts.map(told).join("\n") || "no mark";
}

const quoted = (piece) => `“${shorten(viewOf(piece).label(piece), 60)}”`;
const summary = (step) => (step.wanted.length ? `Gave ${said(step.piece, step.wanted)} to ` : "Unmarked ") + quoted(step.piece);

function clashNotice(clash) {
  const theirs = verdictsOf(clash.id);
  const settle = (useMine) => () => {
    const change = { ...clash, seen: theirs };
    if (useMine && !send(change)) return;
    if (useMine && clash.piece) page.history.push(change);
    work.clashes = work.clashes.filter((other) => other !== clash);
    if (page.piece?.id === clash.id) show(page.piece, false);
    describe();
  };
  const about = clash.piece ? quoted(clash.piece) : clash.id;
  const mine = `Yours: ${said(clash.piece, clash.wanted, true)}\n`;
  const parts =
    clash.outcome === "gone"
      ? [`Not saved: ${about} is no longer among the work to mark.\n${mine}`, button("Dismiss", settle(false))]
      : [`Not saved: ${about} was changed before you saw it.\nNow: ${said(clash.piece, theirs, true)}\n${mine}`, button("Keep theirs", settle(false)), button("Use mine", settle(true))];
  return make("p", { className: "notice partial" }, ...parts);
}

function describe() {
  const round = roundOf(page.piece ?? lastShown);
  const saved = round.filter((piece) => settles(work.saved.get(piece.id))).length;
  Object.assign(byId("progress"), { max: round.length || 1, value: saved });
  byId("count").textContent = `${saved} of ${round.length} marked`;
  byId("saving").textContent = work.clashes.length || (link.trouble && work.outbox.length) ? "Not saved" : work.outbox.length ? "Saving…" : page.history.length ? "Saved" : "";
  const unsaved = work.outbox.length ? `${plural(work.outbox.length, "mark")} not saved yet; still trying. ` : "";
  const behind = link.problem && `Marks are saved, but the reports are behind. ${link.problem}`;
  byId("trouble").textContent = isStopped() ? `Marking is paused. ${unsaved}${link.trouble}` : behind;
  for (const key of ["enter", "f", "0", "s", "x", "u"]) root.querySelector(`[data-key="${key}"]`).disabled = isStopped();
  redraw(byId("clashes"), work.clashes.map((clash) => [clash.id, clash.wanted, verdictsOf(clash.id)]), () => work.clashes.map(clashNotice));

  const names = work.groups.map((group) => `${group.name} (${group.pieces.length})`);
  redraw(byId("question"), names, () => names.map((name) => new Option(name)));
  if (document.activeElement !== byId("question")) byId("question").selectedIndex = work.groups.indexOf(page.piece?.group);
  const steps = page.history.map(summary);
  byId("history").firstChild.textContent = `Your marks on this page (${steps.length})`;
  redraw(byId("history").lastChild, steps, () => page.history.map((step) => make("li", {}, button(summary(step), () => show(step.piece)))).reverse());
  redraw(byId("given"), steps.slice(-1), () => steps.slice(-1).flatMap((step) => [step, button("Undo", undo)]));
  if (page.piece) describePiece(page.piece);
  else describeEnd(round);
}

function describePiece(piece) {
  const view = viewOf(piece);
  const now = verdictsOf(piece.id);
  const students = piece.group.is_code ? "" : ` · ${plural(piece.students, "student")}`;
  byId("place").textContent = `${view.noun} ${piece.index + 1} of ${piece.group.pieces.length}${students}`;
  const other = work.others[piece.id];
  byId("company").textContent = [
    !work.pieces.has(piece.id) && "This is no longer among the work to mark. Press N.",
    now.length > 1 && `These marks disagree, so neither counts until you mark it:\n${said(piece, now, true)}`,
    now.length < 2 && !same(now, page.seen) && `Changed since you opened it: ${said(piece, now, true)}. Press N to go on.`,
    other && !other.is_next && `${other.marker} has this open too. Press N to go on.`,
  ].filter(Boolean).join("\n");
  const by = now[0]?.by ? ` by ${now[0].by}` : "";
  const standing = settles(now) ? `✓ Marked${by}` : now.length === 1 ? "The rubric changed: mark it again" : "Not marked";
  byId("state").textContent = `${hint || (draftNow() ? "Not saved: press Enter" : standing)} · ${view.state(piece, piece.group.is_code ? now : page.seen)}`;
}

function describeEnd(round) {
  const left = round.filter((piece) => !isMarked(piece));
  const isCode = round.length > 0 && round.every((piece) => piece.group.is_code);
  const noun = isCode ? "program" : "answer";
  const advice = left.every((piece) => work.others[piece.id]?.is_next === false) ? ", open in another page." : ". Press N.";
  const done = work.outbox.length || work.clashes.length ? "Some marks are not saved yet." : `Every ${noun} is marked.`;
  const unsaved = drafts.size ? ` Changes to ${plural(drafts.size, "piece")} of work are not saved. Press N.` : "";
  byId("left").textContent = (left.length ? `${plural(left.length, noun)} still to mark${advice}` : done) + unsaved;
  const held = ([item, count]) => `${item} is pending for ${plural(count, "student")} with no answer to mark. The class page says who and why; an override in the marks file settles it.`;
  redraw(byId("held"), work.held, () => Object.entries(work.held).map((entry) => make("p", { className: "notice pending" }, held(entry))));
  const exercises = work.groups.filter((group) => group.is_code).map((group) => group.name);
  const start = (name) => () => enter(work.groups.find((group) => group.name === name));
  redraw(byId("exercises"), exercises, () => [...(exercises.length ? ["Mark by hand, if you wish:"] : []), ...exercises.map((name) => button(name, start(name)))]);
}

const enter = (group) => show(nextAmong(group.pieces, null, waits) ?? group.pieces[0]);

function undo() {
  const step = page.history.at(-1);
  if (!step || !send({ ...step, seen: step.wanted, wanted: step.seen })) return;
  page.history.pop();
  const isElsewhere = page.piece?.id !== step.id;
  if (!step.piece.group.is_code && step.wanted.length) drafts.set(step.id, step.wanted[0]); // to correct, not to retype
  if (isElsewhere || !step.piece.group.is_code) show(step.piece, isElsewhere);
  else page.seen = step.seen;
  describe();
}

function beside(by) {
  const pieces = [...work.pieces.values()];
  const at = pieces.findIndex((piece) => piece.id === (page.piece ?? lastShown)?.id);
  show(page.piece ? pieces[Math.max(0, at + by)] : by < 0 ? (roundOf(lastShown).at(-1) ?? pieces.at(-1)) : null);
}

const moves = {
  arrowleft: () => beside(-1),
  arrowright: () => beside(1),
  n: () => show(following() ?? (page.piece ? null : (nextAmong(roundOf(null), null, waits) ?? work.pieces.get([...drafts.keys()][0])))),
};

function actionFor(key, target) {
  if (isStarting) return undefined;
  const unmark = () => (!page.seen.length || page.save([])) && show(page.piece, false);
  return moves[key] ?? (key === "u" ? undo : page.piece && (key === "x" ? unmark : viewOf(page.piece).action(key, page.piece, page, target)));
}

const isTooSoon = () => performance.now() - paused.at < DOUBLE_MS;

function perform(key, action) {
  hint = "";
  if (key === paused.key && isTooSoon()) {
    page.pause(key);
    hint = "That came too soon after the last. Read this one, then press again";
  } else {
    [pressed, paused.key] = [key, ""];
    action();
  }
  describe();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  if (event.target.matches("textarea, input:not([type=checkbox], [type=radio])")) {
    if (key === "escape") byId("answer").focus();
    if (key !== "enter" || event.shiftKey || !event.target.matches("textarea")) return;
  } else if (event.target.matches("select") || (key === "enter" && event.target.matches("button, a, summary"))) {
    return;
  }
  const action = actionFor(key, event.target);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || moves[key] || "jk".includes(key)) perform(key, action); // a key held down marks nothing
});

// After a click that marked, the page has moved, so the second half of a double click could land on anything.
let clickedAt = -Infinity;
root.addEventListener("click", (event) => {
  if (!event.isTrusted || !(event.detail && performance.now() - clickedAt < DOUBLE_MS)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
root.addEventListener("click", (event) => {
  const key = event.target.closest("[data-key]")?.dataset.key;
  const [action, before] = [key && actionFor(key, event.target), page.piece];
  if (action) perform(key, action);
  if (action && !moves[key] && page.piece !== before) clickedAt = performance.now();
});
root.addEventListener("input", (event) => {
  hint = "";
  if (event.target === byId("question")) enter(work.groups[event.target.selectedIndex]);
  if (event.target === byId("marker")) sessionStorage.marker = event.target.value;
  describe();
});
addEventListener("beforeunload", (event) => {
  if (work.outbox.length || work.clashes.length || drafts.size || draftNow()) event.preventDefault();
});

function place() {
  if (isIdle) return { marker: marker(), at: offered?.id ?? "" };
  return { marker: marker(), at: page.piece?.id ?? "", following: (page.piece && following()?.id) ?? "" };
}

// Nothing is shown until the server has agreed that no other page is on it.
function takeFreePiece(sent) {
  if (isStarting && work.groups[0]?.is_code && !work.reread.length) lastShown = work.groups[0].pieces[0];
  const isOurs = offered && sent.at === offered.id && !work.others[offered.id] && waits(offered);
  if (!isOurs) offered = following();
  if (offered && !isOurs) return syncSoon();
  if (offered || isStarting) show(offered);
  isStarting = false;
}

function heard(sent) {
  for (const id of drafts.keys()) if (!work.pieces.has(id)) drafts.delete(id);
  page.history = page.history.filter((step) => !work.clashes.some((clash) => clash.id === step.id));
  if (isIdle && !link.trouble) takeFreePiece(sent);
  else if (page.piece && !link.trouble) {
    const before = page.piece;
    page.piece = work.pieces.get(before.id) ?? before;
    if (JSON.stringify(before.group.rubric) !== JSON.stringify(page.piece.group.rubric)) show(page.piece);
    else if (wasCutOff && viewOf(page.piece).isMissing?.()) show(page.piece);
  }
  wasCutOff = Boolean(link.trouble);
  describe();
}

byId("marker").value = sessionStorage.marker ?? byId("marker").value;
keepInStep(root.dataset.secret, place, heard);
