// Making elements and words. Text is always set as text: only `html`, which the server has escaped, is markup.
export const byId = (id) => document.getElementById(id);
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const round = (points) => +points.toFixed(2);
export const signed = (points) => (points < 0 ? `−${round(-points)}` : `+${round(points)}`);
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text).replace(/\s+/g, " ");
export const typed = (field) => (field.value.toWellFormed?.() ?? field.value).trim();

export function make(tag, { html, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  if (html) element.innerHTML = html;
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

// Redraws only when `source` has changed, so that a poll never takes an element from under a finger or a caret.
const drawnFrom = new WeakMap();
export function redraw(element, source, children) {
  const stamp = JSON.stringify(source);
  if (drawnFrom.get(element) !== stamp) element.replaceChildren(...children());
  drawnFrom.set(element, stamp);
}
