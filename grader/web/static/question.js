// A question's form: Enter sends it, what is typed is kept as a draft, and nothing is sent to a server that has gone.

const PAUSE_MS = 700; // longer than a double press of Enter, and shorter than reading a verdict

const form = document.querySelector("form.question");
const stopped = document.getElementById("stopped");
let saving = Promise.resolve(true);
let isQueued = false;
let sending = "no";

// One request at a time, each with the latest text. It resolves to whether the server is still there.
function keepDraft() {
  if (isQueued) return saving;
  isQueued = true;
  return (saving = saving.then(async () => {
    isQueued = false;
    const isOpen = !document.getElementById("verdict");
    const request = isOpen ? { method: "POST", body: new URLSearchParams(new FormData(form)) } : { method: "OPTIONS" };
    const response = await fetch(form.dataset.draft, request).catch(() => null);
    return (stopped.hidden = response !== null && response.status !== 403); // a new server refuses the old address
  }));
}

function showChosen() {
  for (const menu of form.querySelectorAll(".menu select")) {
    const choice = form.querySelector(`.choices [data-letter="${menu.value}"]`);
    menu.nextElementSibling.replaceChildren(...(choice?.cloneNode(true).childNodes ?? []));
  }
}

form.addEventListener("input", () => {
  showChosen();
  keepDraft();
});

form.addEventListener("submit", async (event) => {
  if (sending === "now") return void (sending = "done");
  event.preventDefault();
  if (sending !== "no") return;
  sending = "soon";
  const isServed = await keepDraft();
  sending = isServed ? "now" : "no";
  if (isServed) form.requestSubmit(event.submitter);
  else stopped.scrollIntoView({ block: "nearest" });
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  if (!event.repeat && !event.target.matches("select, textarea")) return;
  event.preventDefault();
  if (!event.repeat) form.requestSubmit(form.querySelector("button"));
});

// The verdict has the focus at first, so that a second Enter cannot skip it.
setTimeout(() => {
  if (document.activeElement.matches("#verdict, body")) form.querySelector("[data-next]")?.focus({ preventScroll: true });
}, PAUSE_MS);

addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // the sheet may have changed since
showChosen();
