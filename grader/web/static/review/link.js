// The line to the server: one request at a time, each with the oldest unsaved change. It outlives a restart.
import { learn, work } from "./work.js";

const POLL_MS = 1000;
const PATIENCE_MS = 30_000;
const tab = crypto.randomUUID();

export const link = { trouble: "", problem: "" };
let serial = 0;
let turn = 0;
let wake = () => {};
let isWanted = false;

export function syncSoon() {
  isWanted = true;
  wake();
}

export async function ask(path, options = {}) {
  const reply = await fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply;
}

// A restarted server has a new token, which follows from the secret that this page was given.
async function followRestart(secret) {
  const bytes = (text) => new TextEncoder().encode(text);
  const run = await (await ask("/run")).text();
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const digest = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(run)));
  const token = Array.from(digest.slice(0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
  history.replaceState(null, "", `/${token}/`);
  serial = 0;
}

async function syncOnce(place) {
  const change = work.outbox[0];
  const sent = change && { id: change.id, seen: change.seen, wanted: change.wanted };
  const body = JSON.stringify({ tab, turn: ++turn, since: serial, change: sent, ...place });
  const reply = await (await ask("sync", { method: "POST", body })).json();
  learn(reply, serial === 0);
  serial = reply.serial;
  Object.assign(link, { trouble: "", problem: reply.problem });
  if (reply.outcome === "saved") work.outbox.shift();
  else if (change) {
    // Later changes to the same piece were built on this one, so the last of them is what the marker meant.
    const meant = work.outbox.findLast((other) => other.id === change.id);
    work.outbox = work.outbox.filter((other) => other.id !== change.id);
    work.clashes = [...work.clashes.filter((other) => other.id !== change.id), { ...meant, outcome: reply.outcome }];
  }
}

// `place` says where the page is. `heard` is told of each reply or failure, with the place that was sent.
export async function keepInStep(secret, place, heard) {
  let isHidden = false; // a page that is being left may still get a turn or two
  addEventListener("pageshow", () => (isHidden = false));
  addEventListener("pagehide", () => {
    isHidden = true;
    navigator.sendBeacon("sync", JSON.stringify({ tab, turn: ++turn, since: serial }));
  });
  document.addEventListener("visibilitychange", syncSoon);
  for (;;) {
    isWanted = false;
    const sent = isHidden ? {} : place();
    try {
      await syncOnce(sent);
    } catch (error) {
      const lost = "`grader review` is not answering. Start it again, and this page carries on.";
      link.trouble = error.status === 403 ? "Waiting for `grader review`. If this stays, open the address in its terminal." : error.status ? error.message : lost;
      if (error.status === 403) await followRestart(secret).catch(() => {});
    }
    heard(sent);
    if (link.trouble || !(work.outbox.length || isWanted)) {
      await new Promise((resume) => setTimeout((wake = resume), POLL_MS));
    }
  }
}
