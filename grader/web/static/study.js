// The little that the study pages need a script for. All marking is done by the server.

async function mountScript(element) {
  try {
    const script = await import(new URL(element.dataset.script, location.href));
    await script.default(element);
  } catch (error) {
    element.textContent = `${element.dataset.script} could not be run: ${error.message}`;
    element.className = "notice error";
  }
}

// Replace the report, keeping open or shut whatever the reader chose.
function redraw(report, html, chosen) {
  const focused = document.activeElement.closest("details[id]")?.id;
  report.innerHTML = html;
  for (const details of report.querySelectorAll("details[id]")) {
    details.open = chosen.get(details.id) ?? details.open;
    if (details.id === focused) details.querySelector("summary").focus({ preventScroll: true });
  }
}

const shown = () =>
  new Promise((resolve) =>
    document.hidden ? document.addEventListener("visibilitychange", resolve, { once: true }) : resolve(),
  );

async function follow(report, status) {
  const chosen = new Map();
  report.addEventListener("click", ({ target }) => {
    const details = target.closest("summary")?.parentElement;
    if (details?.id) chosen.set(details.id, !details.open);
  });
  let drawn;
  report.addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    form.querySelector("button").disabled = true;
    try {
      const next = await (await fetch(form.action, { method: "POST", body: new FormData(form) })).json();
      redraw(report, (drawn = next.html), chosen);
      report.querySelector(".step:last-of-type")?.focus();
    } catch {
      form.querySelector("button").disabled = false;
    }
  });
  for (let version = Number(report.dataset.version); ; ) {
    await shown(); // a browser allows few connections to one server, so hidden tabs hold none
    let next;
    try {
      next = await (await fetch(`${report.dataset.next}?after=${version}`)).json();
    } catch {
      status.className = "notice error";
      status.textContent = "This report is no longer live. Run grader serve again, and open the address that it shows.";
      return;
    }
    if (next.version === version) continue;
    version = next.version;
    report.ariaBusy = next.checking;
    if (next.html !== drawn) redraw(report, (drawn = next.html), chosen);
    const checked = `Checked at ${new Date().toLocaleTimeString()}. ${status.dataset.idle}`;
    status.className = next.checking ? "notice pending" : "muted";
    status.textContent = next.checking ? "Checking…" : checked;
  }
}

// A formula cannot wrap, and one that is cut off at an equals sign looks complete.
function fitFormulas() {
  for (const block of document.querySelectorAll("div.math")) {
    block.style.fontSize = "";
    for (let size = 95; size >= 65 && block.scrollWidth > block.clientWidth; size -= 5) block.style.fontSize = `${size}%`;
  }
}

new ResizeObserver(() => requestAnimationFrame(fitFormulas)).observe(document.querySelector("main"));
document.querySelectorAll("[data-script]").forEach(mountScript);
if (document.getElementById("report")) follow(document.getElementById("report"), document.getElementById("watching"));
