// Showing and marking one student's code. Each note is saved as it is made.
import { button, byId, make, plural, redraw, round, signed, typed } from "./dom.js";
import { ask } from "./link.js";
import { REASON, reasons, verdictsOf } from "./work.js";

const form = byId("note");
const [words, sign, points, reason] = ["comment", "sign", "points", "reason"].map((name) => byId(`note-${name}`));
const plain = (text) => text.normalize("NFC").replace(/\s+/g, " ").trim();
const known = () => reasons().find((one) => one.reason === plain(typed(reason)));

let open = null; // the piece on show, with its `code` once that has come, and the `selected` file and line

// Notes on an earlier version are offered again. Where two markers disagree, both sets are, to be thinned out.
function notesNow() {
  const verdicts = verdictsOf(open.piece.id);
  return verdicts.length ? verdicts.flatMap((verdict) => verdict.notes ?? []) : (open.code?.earlier ?? []);
}

function change(notes = []) {
  const given = new Set(notes.map((note) => note.reason));
  return reasons().reduce((sum, one) => sum + (given.has(one.reason) ? one.points : 0), 0);
}

const saveNotes = (notes) => open.page.save([{ notes }], verdictsOf(open.piece.id));
const isHere = (note, { file, line }) => (note.file ?? "") === file && (note.line ?? 0) === line;

function noteAt({ file, line }, fields) {
  const texts = open.code.texts[file] ?? Object.values(open.code.texts)[0] ?? [];
  return { file, line, code: [...(texts[line - 1] ?? "")].slice(0, 200).join(""), ...fields };
}

function toggle({ reason }) {
  const notes = notesNow();
  const here = open.selected ?? { file: "", line: 0 };
  const present = notes.find((note) => note.reason === reason && isHere(note, here));
  if (!present) return saveNotes([...notes, noteAt(here, { reason })]);
  saveNotes(notes.flatMap((note) => (note !== present ? [note] : note.comment ? [{ ...note, reason: "" }] : [])));
}

function select(row) {
  byId("answer").querySelector(".selected")?.classList.remove("selected");
  open.selected = row && { file: row.dataset.file, line: +row.dataset.line };
  form.hidden = !row;
  if (!row) return;
  row.classList.add("selected");
  row.nextSibling.after(form);
  byId("note-place").textContent = open.selected.line ? "Comment on this line" : "Comment on the whole file";
  row.scrollIntoView({ block: "nearest" });
}

const rows = () => [...byId("answer").querySelectorAll("[data-line]")];
const rowAt = (place) => rows().find((row) => isHere(place, { file: row.dataset.file, line: +row.dataset.line }));

function step(by) {
  const all = rows();
  const at = open.selected ? all.indexOf(rowAt(open.selected)) + by : 0;
  select(all[Math.max(0, Math.min(at, all.length - 1))]);
}

function listing(name, lines, file) {
  const row = (line, label, properties, text) => {
    const element = make("div", { className: "line" }, make("span", {}, label), make("code", properties, text));
    Object.assign(element.dataset, { file, line });
    element.onclick = () => getSelection().isCollapsed && (select(element), words.focus({ preventScroll: true }));
    return [element, make("div")];
  };
  const heading = row(0, "", {}, make("b", {}, name));
  return make("div", { className: "listing" }, ...heading, ...lines.flatMap(([line, label, html]) => row(line, label, { html })));
}

function remark(note) {
  const amount = reasons().find((one) => one.reason === note.reason)?.points;
  const without = () => notesNow().filter((other) => JSON.stringify(other) !== JSON.stringify(note));
  const edit = () => {
    select(rowAt(note) ?? rows()[0]);
    [words.value, reason.value, open.editing] = [note.comment ?? "", note.reason ?? "", without];
    fillPoints();
    words.focus();
  };
  const given = note.reason && make("b", {}, `${amount === undefined ? "?" : signed(amount)} ${note.reason} `);
  return make("div", { className: "remark" }, given, note.comment, button("Edit", edit), button("Remove", () => saveNotes(without())));
}

function reasonRow(one, index, isGiven) {
  const isAgreed = one.verdicts.length === 1;
  const amount = make("input", { type: "number", step: "any", min: -1e6, max: 1e6, required: true, ariaLabel: `Points for ${one.reason}` });
  Object.assign(amount, isAgreed ? { value: one.points } : { placeholder: one.verdicts.map((verdict) => verdict.points).join(" or ") });
  amount.onchange = () => amount.reportValidity() && open.page.saveReason(one.id, +amount.value, one.verdicts);
  return make("div", { className: isGiven ? "given" : "" }, index < 9 && make("kbd", {}, `${index + 1}`), button(one.reason, () => toggle(one)), amount);
}

function fillPoints() {
  const found = known();
  sign.disabled = points.disabled = Boolean(found);
  if (found) [sign.value, points.value] = [found.points < 0 ? -1 : 1, Math.abs(found.points)];
  points.required = Boolean(typed(reason));
  reason.required = Boolean(points.value);
}

function clearForm() {
  form.reset();
  fillPoints();
  open.editing = null;
}

reason.oninput = () => {
  if (points.disabled && !known()) points.value = "";
  fillPoints();
};
points.oninput = fillPoints;
form.onsubmit = (event) => {
  event.preventDefault();
  const fields = { comment: typed(words), reason: plain(typed(reason)) };
  if (fields.reason && !known() && !open.page.saveReason(REASON + fields.reason, sign.value * points.value, [])) return;
  if ((fields.comment || fields.reason) && !saveNotes([...(open.editing ?? notesNow)(), noteAt(open.selected, fields)])) return;
  clearForm();
  byId("answer").focus({ preventScroll: true });
  open.page.pause("enter");
};

export const codeView = {
  noun: "Code",
  saveLabel: "Done with this code",
  label: (piece) => `${piece.group.name}, number ${piece.index + 1}`,
  score: (piece, verdict) => `${plural(verdict.notes?.length ?? 0, "note")}, ${signed(change(verdict.notes))}`,
  details: (piece, verdict) => (verdict.notes ?? []).map((note) => [note.reason, note.comment].filter(Boolean).join(": ")).join("; "),

  async show(piece, verdicts, draft, page) {
    const mine = (open = { piece, page, draft });
    form.hidden = true;
    clearForm();
    byId("review").append(form);
    byId("answer").textContent = byId("doubt").textContent = "";
    try {
      const code = await (await ask(`code/${piece.id}`)).json();
      if (open !== mine || page.piece?.id !== piece.id) return;
      Object.assign(open, { code, draft: null });
      byId("answer").replaceChildren(...Object.entries(code.files).map(([name, lines], at) => listing(name, lines, at ? name : "")));
      byId("doubt").textContent = [code.is_overridden && "An override sets this score, so only the comments count.", ...code.remarks].filter(Boolean).join("\n");
      if (draft?.place) select(rowAt(draft.place));
      if (draft?.place) [words.value, sign.value, points.value, reason.value] = draft.values;
      fillPoints();
      page.describe();
    } catch (error) {
      if (open === mine && page.piece?.id === piece.id) byId("doubt").textContent = `The code could not be fetched. ${error.message}`;
    }
  },

  isMissing: () => !open.code,

  draft() {
    const values = [words, sign, points, reason].map((field) => field.value);
    return typed(words) || typed(reason) ? { place: open.selected, values } : open.draft?.place ? open.draft : null;
  },

  state(piece, verdicts) {
    if (!open.code) return "loading";
    const [notes, all] = [notesNow(), reasons()];
    const places = new Map();
    for (const note of notes) {
      const row = rowAt(note) ?? rows()[0];
      places.set(row, [...(places.get(row) ?? []), note]);
    }
    for (const row of rows()) redraw(row.nextSibling, places.has(row) && [places.get(row), all], () => (places.get(row) ?? []).map(remark));
    const given = all.map((one) => notes.some((note) => note.reason === one.reason));
    redraw(byId("reason-list"), [all, given], () => all.map((one, index) => reasonRow(one, index, given[index])));
    redraw(byId("known-reasons"), all, () => all.map((one) => new Option(signed(one.points), one.reason)));
    const { earned, tally, earlier } = open.code;
    const isOffered = !verdicts.length && earlier.length;
    const score = `${round(Math.max(0, earned + change(notes)))} / ${round(piece.group.points)}`;
    return `${isOffered ? "these notes were on an earlier version: Enter keeps them · " : ""}${tally} · ${score}`;
  },

  action(key, piece, page, target) {
    if (!open.code) return undefined;
    if (key === "enter" && form.contains(target)) return () => form.requestSubmit();
    const numbered = /^[1-9]$/.test(key) && reasons()[key - 1];
    if (numbered) return () => toggle(numbered);
    return {
      enter: () => {
        if (this.draft()) form.requestSubmit();
        else if (verdictsOf(piece.id).length === 1) page.moveOn();
        else page.mark({ notes: notesNow() });
      },
      j: () => step(1),
      k: () => step(-1),
      c: () => (open.selected || step(0), words.focus()),
      escape: () => (clearForm(), select(null)),
    }[key];
  },
};
