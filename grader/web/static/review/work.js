// What there is to mark and what has been decided: the server's word, under this page's changes that are on their way.
export const REASON = "reason:";

export const work = {
  groups: [],
  pieces: new Map(), // by id, in order
  saved: new Map(), // by id, its verdicts: none, one, or several that disagree
  others: {}, // by id, the claims of other pages
  reread: [],
  held: {},
  outbox: [], // changes that the server has yet to confirm
  clashes: [], // and those that it refused
};

export function learn({ groups, held, verdicts, others, reread }, isAfresh) {
  if (isAfresh) work.saved.clear();
  for (const [id, given] of Object.entries(verdicts)) work.saved.set(id, given);
  Object.assign(work, { others, reread });
  if (!groups) return;
  const pieces = groups.flatMap((group) => group.pieces.map((piece, index) => Object.assign(piece, { group, index })));
  Object.assign(work, { groups, held, pieces: new Map(pieces.map((piece) => [piece.id, piece])) });
}

export const verdictsOf = (id) => work.outbox.findLast((change) => change.id === id)?.wanted ?? work.saved.get(id) ?? [];
export const settles = (verdicts) => verdicts?.length === 1 && verdicts[0].credit !== null;
export const isMarked = (piece) => settles(verdictsOf(piece.id));

// The server leaves out what is empty, so this does too.
const essence = (value) => {
  if (Array.isArray(value)) return value.map(essence);
  if (typeof value !== "object") return value;
  const kept = Object.entries(value).filter(([name, field]) => !["ticks", "credit"].includes(name) && field && field.length !== 0);
  return kept.sort(([a], [b]) => a.localeCompare(b)).map(([name, field]) => [name, essence(field)]);
};
export const same = (a, b) => JSON.stringify(essence(a)) === JSON.stringify(essence(b));

// Marking an exercise's code is a choice. Answers, and code that holds up a score, must be marked.
const wasReread = new Set();
export function roundOf(piece) {
  work.reread.forEach((id) => wasReread.add(id));
  if (piece?.group.is_code && !wasReread.has(piece.id)) return piece.group.pieces;
  return [...work.pieces.values()].filter((one) => !one.group.is_code || wasReread.has(one.id));
}

// The next of `pieces` that waits. Where another marker is in the way, the middle of the longest free stretch.
export function nextAmong(pieces, from, waits) {
  const start = pieces.findIndex((piece) => piece.id === from?.id) + 1;
  const ahead = [...pieces.slice(start), ...pieces.slice(0, start)].filter((piece) => piece.id !== from?.id);
  const waiting = ahead.filter(waits);
  if (!waiting.length || !work.others[waiting[0].id]) return waiting[0];
  const stretches = [[]];
  for (const piece of ahead) {
    if (waits(piece) && !work.others[piece.id]) stretches.at(-1).push(piece);
    else if (stretches.at(-1).length) stretches.push([]);
  }
  const longest = stretches.reduce((best, one) => (one.length > best.length ? one : best));
  return longest[longest.length >> 1] ?? waiting.find((piece) => work.others[piece.id].is_next);
}

export function reasons() {
  const ids = new Set([...work.saved.keys(), ...work.outbox.map((change) => change.id)]);
  return [...ids]
    .filter((id) => id.startsWith(REASON) && verdictsOf(id).length)
    .map((id) => ({ id, reason: id.slice(REASON.length), verdicts: verdictsOf(id), points: verdictsOf(id)[0].points }));
}
