// The working behind the figure that was last clicked. It follows each edit while it is open.

import { $, button, fill, h } from "./dom.js";
import { request } from "./session.js";
import { ask } from "./transport.js";

const OPEN_LEVELS = 1;

let sheet = null;
let figure = null; // { stat, line, part }
let latest = 0; // the number of the last question

// `part` names the design, such as a launcher's missile, whose figure this is, if not the sheet's.
export function figureOf(cell) {
  const part = cell.closest(".part")?.dataset.design ?? null;
  return { stat: cell.dataset.stat, line: Number(cell.dataset.line), part };
}

const isOpen = (cell) => JSON.stringify(figureOf(cell)) === JSON.stringify(figure);

export async function showWorking(current) {
  sheet = current;
  const asked = ++latest;
  const buttons = [...$("sheet").querySelectorAll(".figure")];
  for (const each of buttons) each.ariaExpanded = isOpen(each.parentNode);
  const opener = sheet && buttons.find((each) => isOpen(each.parentNode));
  if (!opener) return fill($("working"));
  const [title, body] = await ask("working", question()).then(
    ({ round, step, grades }) => [
      round ? `Working, for ${round}` : "Working",
      [tree(step, OPEN_LEVELS), key(grades)],
    ],
    (error) => ["Working", h("p", { class: "quiet" }, error.message)],
  );
  const close = () => {
    opener.focus();
    opener.click();
  };
  if (asked !== latest) return;
  fill($("working"), h("div", { class: "heading" }, h("h3", {}, title), button("Close", close)), body);
}

export function foldWorking() {
  figure = null;
}

// A family's sheet runs through the lines of all its members.
function question() {
  const rows = sheet.members.flatMap(({ picks, lines }) =>
    Array.from({ length: lines }, (_, line) => ({ picks, line })),
  );
  return {
    ...request(),
    figure: { ...figure, ...(figure.part ? { picks: rows[0].picks } : rows[figure.line]) },
  };
}

const sentence = ({ text, origin }) => h("p", { class: "line" }, text, " ", origin && h("small", {}, origin));

function key(grades) {
  const meanings = Object.entries(grades).map(([grade, meaning]) =>
    h("p", {}, h("b", {}, grade), ` ${meaning}`),
  );
  return (
    meanings.length > 0 &&
    h("details", { class: "quiet" }, h("summary", {}, "How we know these rules"), meanings)
  );
}

function tree({ name, value, origin, lines, steps }, levels) {
  const title = [
    h("b", {}, name),
    value && h("span", { class: "value" }, ` = ${value} `),
    origin && h("small", {}, origin),
  ];
  const id = `step-${encodeURIComponent(name)}`;
  if (!lines.length && !steps.length) return h("p", { id, class: "leaf" }, title);
  // A step that only passes its value on shows no arithmetic, so it takes up no level.
  const branch = (step) => tree(step, step.value === value ? levels : levels - 1);
  return h(
    "details",
    { id, open: levels > 0 },
    h("summary", {}, title),
    h("div", {}, lines.map(sentence), steps.map(branch)),
  );
}

$("sheet").onclick = async ({ target }) => {
  const cell = target.closest("[data-stat]");
  if (!cell) return;
  figure = isOpen(cell) ? null : figureOf(cell);
  await showWorking(sheet);
  $("working").scrollIntoView({ block: "nearest" });
};
