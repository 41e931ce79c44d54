// Slide a query and a key along the sequence, and watch their pairs turn.
import { frequencies, score, shares, turned, vectors } from "./rope.js";

const SIZE = 24; // positions along each side of the grid
const RANGES = { near: { first: 0, step: 1 }, far: { first: 100000, step: 1 }, wide: { first: 0, step: 1000 } };

const slider = (name, label, value) => `
  <label class="slider"><span>${label}</span><b data-show="${name}" aria-hidden="true"></b>
  <input type="range" name="${name}" min="0" max="${SIZE - 1}" value="${value}"></label>`;

const menu = (name, label, options, chosen) => `
  <label>${label} <select name="${name}">${options
    .map((option) => (Array.isArray(option) ? option : [option, count(option)]))
    .map(([value, text]) => `<option value="${value}" ${value === chosen ? "selected" : ""}>${text}</option>`)
    .join("")}</select></label>`;

const count = (number) => number.toLocaleString("en").replace("-", "−");
const fixed = (number) => number.toFixed(4).replace("-", "−");

const layout = () => `
  <link rel="stylesheet" href="${new URL("explorer.css", import.meta.url)}">
  <form class="explorer" aria-label="RoPE explorer" autocomplete="off">
    <div class="menus">
      ${menu("d", "Size d", [4, 8, 16, 32, 64], 4)}
      ${menu("base", "Base", [10, 100, 1000, 10000, 500000], 10000)}
      ${menu("scaling", "Scaling", [["none", "None"], ["interpolation", "Interpolation"], ["ntk", "NTK-aware"], ["llama3", "Llama 3.1"]], "none")}
      ${menu("scale", "Stretch", [2, 4, 8, 16, 32], 4)}
      ${menu("range", "Positions", [["near", "From 0"], ["far", "From 100,000"], ["wide", "In thousands"]], "near")}
    </div>
    <p class="effect" role="status" data-show="effect"></p>
    <div class="sliders">
      ${slider("m", "Query position m", 3)}${slider("n", "Key position n", 1)}${slider("both", "Both together", 1)}
      <p class="readout" role="status">Offset <b data-show="offset"></b>, score <b data-show="score"></b></p>
    </div>
    <div class="pictures">
      <figure>
        <div class="planes"></div>
        <figcaption>Each pair's plane: the <span class="query">query (solid)</span>, the <span class="key">key (dashed)</span>,
          and faintly where each began. The shares add up to the score.</figcaption>
      </figure>
      <figure>
        <svg class="grid" viewBox="0 0 ${SIZE} ${SIZE}" role="img"
          aria-label="The score at every pair of positions. Each diagonal is one colour."><g class="cells"></g><g class="cursor"></g></svg>
        <figcaption>Every score: m runs down and n across, from <b data-show="low"></b> (dark) to <b data-show="high"></b> (light).
          Dots mark this offset. Click or drag to move.</figcaption>
      </figure>
    </div>
  </form>`;

function arrow([x, y], reach, kind) {
  const length = Math.hypot(x, y) / reach;
  const head = Math.min(0.16, length);
  return `<g class="${kind}" transform="rotate(${(-Math.atan2(y, x) * 180) / Math.PI})">
    <path class="shaft" d="M0 0H${length - head}"/><path class="head" d="M${length} 0l${-head} 0.07v-0.14z"/></g>`;
}

function plane(i, frequency, share, [q0, k0, q, k]) {
  const reach = Math.max(Math.hypot(...q), Math.hypot(...k));
  const degrees = Math.round((Math.atan2(Math.abs(q[0] * k[1] - q[1] * k[0]), share) * 180) / Math.PI);
  const wavelength = count(Number(((2 * Math.PI) / frequency).toPrecision(3)));
  return `<div class="plane" data-frequency="${frequency}" data-share="${share}" data-query="${q}" data-key="${k}">
    <svg viewBox="-1.05 -1.05 2.1 2.1" role="img" aria-label="Pair ${i}: query and key are ${degrees} degrees apart">
      <circle r="1"/><path class="axes" d="M-1 0H1M0 -1V1"/>
      ${arrow(q0, reach, "query began")}${arrow(k0, reach, "key began")}${arrow(q, reach, "query")}${arrow(k, reach, "key")}
    </svg><b>Pair ${i}: ${degrees}°</b><span>share ${fixed(share)}</span><span>wavelength ${wavelength}</span></div>`;
}

function effect(plain, scaled, scaling) {
  if (scaling === "none") return "";
  const slowed = plain.filter((frequency, i) => scaled[i] < frequency).length;
  if (slowed) return `This slows ${slowed} of the ${plain.length} pairs. Compare their wavelengths with no scaling.`;
  const turns = count(Math.floor((8192 * plain.at(-1)) / (2 * Math.PI)));
  return `Nothing changes here: Llama 3.1 slows only pairs that make fewer than 4 turns in 8,192 positions, and
    the slowest of these makes ${turns}. Try size 16 with base 500,000.`;
}

export default function mount(element) {
  element.innerHTML = layout();
  const form = element.querySelector("form");
  const field = form.elements;
  const part = (selector) => form.querySelector(selector);
  const show = (name, text) => (part(`[data-show="${name}"]`).textContent = text);
  const position = (index) => RANGES[field.range.value].first + RANGES[field.range.value].step * index;
  const indexes = Array.from({ length: SIZE }, (_, index) => index);
  let q, k, freq;

  function drawGrid() {
    ({ q, k } = vectors(+field.d.value));
    freq = frequencies(+field.d.value, +field.base.value, field.scaling.value, +field.scale.value);
    show("effect", effect(frequencies(+field.d.value, +field.base.value), freq, field.scaling.value));
    field.scale.disabled = field.scaling.value === "none";
    // Every cell is worked out from its own two positions, so the diagonals are found, not assumed.
    const keys = indexes.map((n) => turned(k, position(n), freq));
    const scores = indexes.map((m) => turned(q, position(m), freq)).flatMap((query) => keys.map((key) => score(query, key)));
    const [low, high] = [Math.min(...scores), Math.max(...scores)];
    part(".cells").innerHTML = scores
      .map((value, cell) => {
        const colour = `color-mix(in oklab, #f9ee8a ${(100 * (value - low)) / (high - low || 1)}%, #3b1c66)`;
        return `<rect x="${cell % SIZE}" y="${Math.floor(cell / SIZE)}" width="1" height="1" style="fill: ${colour}" data-score="${value}"/>`;
      })
      .join("");
    show("low", fixed(low));
    show("high", fixed(high));
  }

  function drawPositions() {
    const [m, n] = [+field.m.value, +field.n.value];
    field.both.max = SIZE - 1 - Math.abs(m - n);
    field.both.value = Math.min(m, n);
    const said = { m: count(position(m)), n: count(position(n)), both: `${count(position(m))} and ${count(position(n))}` };
    for (const [name, text] of Object.entries(said)) field[name].setAttribute("aria-valuetext", show(name, text));
    const arrows = [turned(q, 0, freq), turned(k, 0, freq), turned(q, position(m), freq), turned(k, position(n), freq)];
    const [query, key] = arrows.slice(2);
    show("offset", count(position(m) - position(n)));
    show("score", fixed(score(query, key)));
    part(".planes").innerHTML = shares(query, key)
      .map((share, i) => plane(i, freq[i], share, arrows.map((pairs) => pairs[i])))
      .join("");
    part(".cursor").innerHTML =
      indexes
        .filter((row) => row !== m && indexes.includes(row - m + n))
        .map((row) => `<circle cx="${row - m + n + 0.5}" cy="${row + 0.5}" r="0.16"/>`)
        .join("") + `<circle class="here" cx="${n + 0.5}" cy="${m + 0.5}" r="0.45"/>`;
  }

  function moveTo(m, n) {
    [field.m.value, field.n.value] = [m, n];
    drawPositions();
  }

  form.addEventListener("input", ({ target }) => {
    const [m, n] = [+field.m.value, +field.n.value];
    const shift = target === field.both ? +target.value - Math.min(m, n) : 0;
    if (target.tagName === "SELECT") drawGrid();
    moveTo(m + shift, n + shift);
  });
  const grid = part(".grid");
  function followPointer({ type, pointerId, button, clientX, clientY }) {
    if (type === "pointerdown" && button === 0) grid.setPointerCapture(pointerId);
    if (!grid.hasPointerCapture(pointerId)) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(grid.getScreenCTM().inverse());
    moveTo(Math.floor(y), Math.floor(x)); // past an edge, each slider stops at its end
  }
  grid.addEventListener("pointerdown", followPointer);
  grid.addEventListener("pointermove", followPointer);
  drawGrid();
  drawPositions();
}
