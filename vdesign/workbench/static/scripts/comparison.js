// Designs side by side. A pinned one is a snapshot, so a design can be compared with its own past
// or with itself under other rules.
//
// A snapshot has `groups`: its inputs, each round, and each design that it names. A group's rows
// are [key, label, text].

import { $, button, fill, h } from "./dom.js";
import { keep, recall } from "./drafts.js";
import { settings } from "./session.js";

const ABSENT = "—";

let current = null;
let pins = recall(localStorage, "pins") ?? [];

export function pin() {
  const isCurrent = (each) => JSON.stringify(each) === JSON.stringify(current);
  if (!pins.some(isCurrent)) setPins([...pins, current]);
  $("comparison").scrollIntoView({ block: "nearest" });
}

function setPins(snapshots) {
  keep(localStorage, "pins", (pins = snapshots));
  showComparison(current);
}

export function showComparison(snapshot) {
  current = snapshot;
  const shown = pins.filter(({ is_secret }) => settings.gm || !is_secret);
  if (!shown.length) return fill($("comparison"));
  const designs = current ? [...shown, current] : shown;
  const names = designs.map((_, index) =>
    index === shown.length ? "Now" : shown[1] ? `Pin ${index + 1}` : "Pinned",
  );
  const tables = tablesOf(designs);
  const advice = tables.some(({ rows }) => rows.some(differs))
    ? "Marks show what differs from the first column."
    : "Nothing differs yet. Change the design, or pick another.";
  fill(
    $("comparison"),
    h(
      "div",
      { class: "heading" },
      h("h2", {}, "Side by side"),
      button("Clear", () => setPins([])),
    ),
    h(
      "ul",
      { class: "compared" },
      designs.map((design, index) => legend(design, names[index])),
    ),
    current && h("p", { class: "quiet" }, advice),
    h(
      "div",
      { class: "groups" },
      tables.map((each) => table(each, names)),
    ),
    h("p", { class: "quiet" }, designs.find(({ note }) => note)?.note),
  );
}

function legend(design, heading) {
  const { name, rulebook } = design;
  const unpin = button("Unpin", () => setPins(pins.filter((each) => each !== design)), {
    "aria-label": `Unpin ${name}`,
  });
  return h(
    "li",
    {},
    h("span", {}, h("b", {}, `${heading}: `), name, " ", h("small", {}, rulebook)),
    heading !== "Now" && unpin,
  );
}

const differs = ({ texts }) => new Set(texts.filter((text) => text !== null)).size > 1;

// The changed inputs; the figures that no round alters; each round; and all else.
function tablesOf(designs) {
  const tables = matched(designs).map((groups) => ({
    sort: groups.find(Boolean).sort,
    title: [...new Set(groups.filter(Boolean).map(({ title }) => title))].filter(Boolean).join(" → "),
    rows: rowsOf(groups),
  }));
  const rounds = tables.filter(({ sort }) => sort === "round");
  const shared = rounds.length > 1 ? hoisted(rounds) : [];
  for (const each of tables) if (each.sort === "inputs") each.rows = each.rows.filter(differs);
  const [inputs, others] = [true, false].map((wanted) =>
    tables.filter(({ sort }) => (sort === "inputs") === wanted),
  );
  return [...inputs, { title: "Every round", rows: shared }, ...others].filter(({ rows }) => rows.length);
}

// For each group, its like in every design: the one of the same title, or else a spare one.
function matched(designs) {
  const sets = [];
  designs.forEach(({ groups }, column) => {
    const join = (group, fits) => {
      const set = sets.find(
        (each) => !each[column] && each.some((other) => other?.sort === group.sort && fits(other)),
      );
      return set && (set[column] = group);
    };
    for (const group of groups.filter((each) => !join(each, ({ title }) => title === each.title))) {
      if (!join(group, () => true)) sets.push(designs.map((_, index) => (index === column ? group : null)));
    }
  });
  return sets;
}

// A text is null where a design lacks the whole group, which is no change in any figure.
function rowsOf(groups) {
  const labels = new Map(groups.flatMap((group) => group?.rows.map(([key, label]) => [key, label]) ?? []));
  const textOf = (key) => (group) => group && (group.rows.find(([other]) => other === key)?.[2] ?? ABSENT);
  return [...labels].map(([key, label]) => ({ key, label, texts: groups.map(textOf(key)) }));
}

// Take out of the rounds each row that is the same in all of them.
function hoisted(rounds) {
  const shared = [];
  for (const { key, label, texts } of rounds[0].rows) {
    const rows = rounds.map(({ rows }) => rows.find((row) => row.key === key));
    if (!rows.every(Boolean)) continue;
    const columns = texts.map((_, column) =>
      [...new Set(rows.map((row) => row.texts[column]))].filter(Boolean),
    );
    if (columns.some((column) => column.length > 1)) continue;
    shared.push({ key, label, texts: columns.map(([text]) => text ?? null) });
    for (const round of rounds) round.rows = round.rows.filter((row) => row.key !== key);
  }
  return shared;
}

function table({ title, rows }, names) {
  const row = ({ label, texts }) => {
    const first = texts.find((text) => text !== null);
    const cell = (text) => h("td", {}, text === null ? ABSENT : text === first ? text : h("mark", {}, text));
    return h("tr", {}, h("th", { scope: "row" }, label), texts.map(cell));
  };
  const headings = [title || "Figures", ...names].map((name) => h("th", { scope: "col" }, name));
  const body = [h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.map(row))];
  return h("div", { class: "scroller" }, h("table", { "aria-label": title || "Figures" }, body));
}
