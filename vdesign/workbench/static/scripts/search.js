// Run a search that is too long to run at each keystroke.

import { $, button, fill, h } from "./dom.js";
import { notify } from "./notice.js";
import { showOutcome } from "./outcome.js";
import { job } from "./server.js";
import { request, view } from "./session.js";

// One runs at a time, and goes on while the player edits other things.
let running = null; // { name, controller, fraction }
const finished = new Map(); // outcomes, by the digest of what was searched

// The outcome of the design in view, if a search has found it. Its lines may have moved since.
export function found() {
  const outcome = finished.get(view.search?.digest);
  if (!outcome) return null;
  const isNew = ({ message }) => !view.problems.some((known) => known.message === message);
  const more = outcome.problems.filter(isNew).map((problem) => ({ ...problem, path: null }));
  return { ...outcome, problems: [...view.problems, ...more] };
}

export function showSearch() {
  fill($("search"), running ? progress() : view.search && !found() && offer(view.search));
}

function offer({ candidates }) {
  const size = candidates ? `There are ${candidates} designs to try.` : "This rests on another design's search.";
  return [
    h("div", {}, h("h2", {}, "Ready to search"), h("p", {}, size)),
    button("Run the search", run, { class: "primary" }),
  ];
}

function progress() {
  const { name, controller, fraction } = running;
  return [
    h("div", {}, h("h2", {}, `Searching: ${name}`), h("progress", { "aria-label": "Progress", value: fraction })),
    button("Cancel", () => controller.abort()),
  ];
}

async function run() {
  const { digest } = view.search;
  const controller = new AbortController();
  running = { name: view.form.name, controller, fraction: 0 };
  showSearch();
  try {
    const outcome = await job("search", request(), controller.signal, (fraction) => {
      running.fraction = fraction;
      showSearch();
    });
    finished.set(digest, outcome);
    if (digest !== view.search?.digest) notify(`The search for ${running.name} is done.`);
  } catch (error) {
    if (!controller.signal.aborted) notify(error.message);
  }
  running = null;
  showSearch();
  if (found()) showOutcome(found());
}
