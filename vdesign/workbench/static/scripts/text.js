// The text editor: a plain textarea over a copy of its lines, which shows numbers and problems.

import { $, h, update } from "./dom.js";
import { edit, move, place, type, view } from "./session.js";
import { textOf } from "./storage.js";
import { showTab } from "./tabs.js";

const source = $("source");
let drawn = []; // for each line of the copy, what it was drawn from

export function showText({ text, problems }) {
  if (source.value !== text) source.value = text;
  mark(problems.filter(({ path }) => path === place.path));
}

export function goTo(line, column) {
  showTab("text");
  const lines = source.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")];
  const offset = before.join("\n").length;
  source.focus({ preventScroll: true });
  source.setSelectionRange(offset, offset);
  $("marks").children[line - 1].scrollIntoView({ block: "center" });
}

function mark(problems) {
  const byLine = Map.groupBy(problems, ({ line }) => line - 1);
  const lines = source.value.split("\n").map((text, index) => [text, byLine.get(index)?.[0]]);
  const rows = $("marks").children;
  while (rows.length > lines.length) $("marks").lastChild.remove();
  while (rows.length < lines.length) $("marks").append(h("div"));
  lines.forEach(([text, problem], index) => {
    if (text !== drawn[index]?.[0] || problem || drawn[index][1]) update(rows[index], marked(text, problem));
  });
  drawn = lines;
}

// The compiler counts characters, where JavaScript counts UTF-16 units.
function marked(text, problem) {
  if (!problem) return text;
  const part = (start, end) => [...text].slice(start, end).join("");
  const [start, end] = [problem.column - 1, problem.column - 1 + problem.length];
  return [part(0, start), h("mark", { class: problem.severity }, part(start, end)), part(end)];
}

const caretLine = () => source.value.slice(0, source.selectionStart).split("\n").length;

source.oninput = () => {
  mark([]);
  type(source.value, caretLine());
};

$("tidy").onclick = () => edit("tidy");

// The sheet follows the caret from design to design.
source.onkeyup = source.onclick = () => {
  const line = caretLine();
  const index = view?.designs.findLastIndex((design) => design.line <= line);
  if (index >= 0 && index !== place.design) move({ line });
};

// Show what was typed at once, even if the compiler should choke on it.
showText({ text: textOf(place.path) ?? "", problems: [] });
