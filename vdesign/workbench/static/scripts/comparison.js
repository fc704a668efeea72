// Designs side by side. A pinned one is a snapshot, so a design can be compared with its own past
// or with itself under other rules.

import { $, button, fill, h } from "./dom.js";
import { keep, recall } from "./storage.js";

let current = []; // the columns of the design in view: one for each of its lines

const pinned = () => recall("pinned") ?? [];
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const unpinned = () => current.filter((column) => !pinned().some((each) => same(each, column)));

export function pin() {
  setPinned([...pinned(), ...unpinned()]);
  $("comparison").scrollIntoView({ block: "nearest" });
}

function setPinned(columns) {
  keep("pinned", columns);
  showComparison(current);
}

export function showComparison(columns) {
  current = columns;
  const kept = pinned();
  if (!kept.length) return fill($("comparison"));
  const all = [...kept, ...unpinned()];
  const labels = new Map(all.flatMap(({ figures }) => figures.map(([stat, label]) => [stat, label])));
  const unpin = (index) => index < kept.length && (() => setPinned(kept.toSpliced(index, 1)));
  fill(
    $("comparison"),
    h("div", { class: "heading" }, h("h2", {}, "Side by side"), button("Clear", () => setPinned([]))),
    h("p", { class: "quiet" }, "Change the design or pick another. Figures that differ from the first column are marked."),
    h(
      "div",
      { class: "scroller", tabindex: 0 },
      h(
        "table",
        {},
        h("thead", {}, h("tr", {}, h("td"), all.map((column, index) => heading(column, unpin(index))))),
        h("tbody", {}, [...labels].map(([stat, label]) => row(stat, label, all))),
      ),
    ),
    h("p", { class: "quiet" }, all.find(({ note }) => note)?.note),
  );
}

function heading({ name, round, rulebook }, unpin) {
  return h(
    "th",
    { scope: "col" },
    name,
    h("small", {}, [round, rulebook].filter(Boolean).join(" · ")),
    unpin ? button("Unpin", unpin, { "aria-label": `Unpin ${name}` }) : h("small", { class: "now" }, "now editing"),
  );
}

function row(stat, label, columns) {
  const texts = columns.map(({ figures }) => figures.find(([name]) => name === stat)?.[2] ?? "—");
  const cells = texts.map((text) => h("td", {}, text === texts[0] ? text : h("mark", {}, text)));
  return h("tr", {}, h("th", { scope: "row" }, label), cells);
}
