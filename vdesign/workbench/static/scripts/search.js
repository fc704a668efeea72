// A search that is too long to run at each keystroke, and the ranking of what any search finds.

import { $, button, fill, h, notify, once, parsed } from "./dom.js";
import { focusWhenDrawn } from "./form.js";
import { configure, edit, outcomes, request, settings, settled, view } from "./session.js";
import { job } from "./transport.js";

const MOST_FOUND = 50;

// One runs at a time, and goes on while the player edits other things.
let running = null; // { name, controller, fraction }
let wantsFocus = false;

export function keepMember({ picks }) {
  focusWhenDrawn("name");
  edit("keep", { picks });
}

export function showSearch() {
  const { search, ranking } = view;
  fill($("search"), running ? progress() : search && offer(search));
  showRanking(ranking);
  if (wantsFocus) $("results").focus({ preventScroll: true });
  wantsFocus = false;
  fill($("glance-search"), !running && search && button("Run the search", runInSight, { class: "primary" }));
}

function offer({ candidates }) {
  const size = candidates
    ? `There are ${candidates} designs to try.`
    : "This rests on another design's search.";
  return [
    h("div", {}, h("h2", {}, "Ready to search"), h("p", {}, size)),
    button("Run the search", once(run), { class: "primary" }),
  ];
}

function progress() {
  const { name, controller, fraction } = running;
  return [
    h(
      "div",
      {},
      h("h2", {}, `Searching: ${name}`),
      h("progress", { "aria-label": "Progress", value: fraction }),
    ),
    button(
      "Cancel",
      once(() => controller.abort()),
    ),
  ];
}

function runInSight() {
  run();
  $("search").querySelector("button").focus();
}

// The winners go with every later request, so the compiler builds them without searching again.
async function run() {
  const controller = new AbortController();
  running = { name: view.design.name, controller, fraction: 0 };
  showSearch();
  let found = {};
  try {
    await settled();
    const outcome = await job("search", request(), controller.signal, (fraction) => {
      running.fraction = fraction;
      showSearch();
    });
    outcomes.set(outcome.searched, outcome);
    found = outcome.found;
    if (view.design?.name !== running.name) notify(`The search for ${running.name} is done.`);
  } catch (error) {
    if (!controller.signal.aborted) notify(error.message);
  }
  running = null;
  wantsFocus = $("search").contains(document.activeElement);
  configure({
    found: Object.fromEntries(Object.entries({ ...settings.found, ...found }).slice(-MOST_FOUND)),
  });
}

// The runners-up, or the frontier, as `vdesign search` prints them in HTML.
function showRanking(ranking) {
  if (!ranking) return fill($("ranking"));
  const section = parsed(ranking.html).querySelector("section.search");
  section.querySelector("thead th").after(h("th"));
  section.querySelectorAll("tbody tr").forEach((row, index) => {
    const keep = button(
      "Keep",
      once(() => keepMember(ranking.members[index])),
      { "aria-label": `Keep no. ${index + 1}` },
    );
    row.firstElementChild.after(h("td", {}, keep));
  });
  // The goals come first, where a phone shows them without scrolling.
  const stats = [...section.querySelector("tbody tr").children].map((cell) => cell.dataset.stat);
  const goals = ranking.goals.map((stat) => stats.indexOf(stat)).filter((index) => index > 1);
  for (const row of section.querySelectorAll("tr"))
    row.children[1].after(...goals.map((index) => row.children[index]));
  fill(
    $("ranking"),
    h("div", { class: "sheet" }, [...section.querySelectorAll(".summary, .frontier, .scroll")]),
  );
}
