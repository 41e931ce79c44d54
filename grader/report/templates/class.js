"use strict";
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const roll = byId("roll");
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const identity = (link) => link.getAttribute("href") ?? link.textContent;

const everyone = Array.from(roll.tBodies[0].rows, (row) => {
  const link = row.querySelector("a");
  return { row, name: plain(link.textContent), id: identity(link) };
});
const groups = [...document.querySelectorAll("[data-group]")];
let matching = [];
let limit = PAGE;

// Only a page of rows is in the document at a time: laying out thousands is what makes a table slow.
function draw(most = limit) {
  const shown = matching.slice(0, most);
  const body = document.createElement("tbody");
  const old = roll.tBodies[0];
  old.remove();
  old.replaceChildren();
  for (const student of shown) body.append(student.row);
  roll.append(body);
  byId("more").hidden = shown.length === matching.length;
  const filtered = matching.length < everyone.length ? ` that match, from ${everyone.length}` : "";
  byId("shown").textContent = `Showing ${shown.length} of ${matching.length}${filtered}`;
}

function filter() {
  const words = plain(byId("find").value).split(/\s+/);
  const group = groups[byId("group").value];
  const members = group && new Set(Array.from(group.querySelectorAll(".who a"), identity));
  matching = everyone.filter(({ name, id }) => words.every((word) => name.includes(word)) && (!members || members.has(id)));
  limit = PAGE;
  draw();
}

// Cells without a number come last in either direction.
function sort(entries, heading, direction) {
  const text = "text" in heading.dataset;
  const column = heading.cellIndex;
  for (const entry of entries) {
    const content = entry.row.children[column].textContent;
    entry.key = text ? content : parseFloat(content);
  }
  entries.sort((a, b) =>
    text ? direction * collator.compare(a.key, b.key) : isNaN(a.key) - isNaN(b.key) || direction * (a.key - b.key) || 0);
}

for (const table of document.querySelectorAll(".sortable")) {
  const entries = table === roll ? everyone : Array.from(table.tBodies[0].rows, (row) => ({ row }));
  const headings = [...table.tHead.rows[0].cells];
  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      sort(entries, heading, ascending ? 1 : -1);
      if (table === roll) filter();
      else table.tBodies[0].append(...entries.map((entry) => entry.row));
    });
  }
}

groups.forEach((group, index) => byId("group").add(new Option(group.dataset.group, index)));
byId("find").addEventListener("input", filter);
byId("group").addEventListener("change", filter);
byId("more").addEventListener("click", () => {
  const next = matching[limit];
  limit *= 3;
  draw();
  next.row.querySelector("a").focus();
});
// After Back, the browser puts the filters' values back without telling them, and Chromium only after this event.
addEventListener("pageshow", (event) => event.persisted || setTimeout(filter));
addEventListener("beforeprint", () => draw(Infinity));
addEventListener("afterprint", () => draw());
document.querySelector(".filters").hidden = false;
filter();
roll.classList.add("paged");
