// The text editor: a plain textarea, which phones and screen readers know, over a painted copy of
// its lines. The colors are the parser's own, so the page needs no grammar.

import { $, h, update } from "./dom.js";
import { showTab } from "./editors.js";
import { spliceOf } from "./history.js";
import { problemItem } from "./problems.js";
import { edit, move, on, place, text, type, view } from "./session.js";
import { ask } from "./transport.js";

const PAUSE_MS = 200;
const RUN_MS = 1000;

const source = $("source");
let rows = []; // for each line: { text, colors, marks, element }, with a class for each character
let path = null;
let timer = null;
let typing = {}; // the last keystroke

// `change` is a splice to put the caret after. Otherwise the caret stays by the same words.
export function showText(change) {
  if (source.value !== text()) {
    const { at, removed, inserted } = spliceOf(source.value, text());
    source.setRangeText(inserted, at, at + removed.length, "preserve");
  }
  if (path !== place.path) {
    source.setSelectionRange(0, 0);
    $("text").scrollTo(0, 0);
  }
  path = place.path;
  layOut();
  if (change && !$("text").hidden) reveal(change.at + change.inserted.length, "nearest");
}

export function goTo(line, column) {
  showTab("text");
  const before = rows.slice(0, line).map((row) => row.text);
  before.push([...before.pop()].slice(0, column - 1).join(""));
  source.focus({ preventScroll: true });
  reveal(before.join("\n").length, "center");
  followCaret();
}

function reveal(offset, block) {
  source.setSelectionRange(offset, offset);
  rows[caretLine() - 1].element.scrollIntoView({ block });
}

const caretLine = () => source.value.slice(0, source.selectionStart).split("\n").length;

// Lines that have not changed keep their paint, and a changed one keeps what it can of it.
function layOut() {
  const { at, removed, inserted } = spliceOf(
    rows.map((row) => row.text),
    source.value.split("\n"),
  );
  if (!removed.length && !inserted.length) return;
  const old = rows.slice(at, at + removed.length);
  const fresh = inserted.map((line, index) => ({
    text: line,
    colors: carried(old[index], line),
    element: h("div"),
  }));
  const next = rows[at + removed.length]?.element ?? null;
  for (const row of old) row.element.remove();
  for (const row of fresh) $("marks").insertBefore(paint(row), next);
  rows = [...rows.slice(0, at), ...fresh, ...rows.slice(at + removed.length)];
  askColors();
}

function carried(row, line) {
  if (!row) return [];
  const { at, removed, inserted } = spliceOf([...row.text], [...line]);
  const { colors } = row;
  return [
    ...colors.slice(0, at),
    ...inserted.map(() => colors[at - 1]),
    ...colors.slice(at + removed.length),
  ];
}

// The compiler counts characters, where JavaScript counts UTF-16 units.
function paint({ text, colors, marks = [], element }) {
  const runs = [];
  [...text].forEach((character, index) => {
    const style = [colors[index], marks[index]].filter(Boolean).join(" ");
    if (runs.at(-1)?.style === style) runs.at(-1).text += character;
    else runs.push({ style, text: character });
  });
  element.replaceChildren(
    ...runs.map((run) => (run.style ? h("span", { class: run.style }, run.text) : run.text)),
  );
  element.className = marks.includes("error") ? "error" : (marks.find(Boolean) ?? "");
  return element;
}

// `stretches` are [line, column, length, class].
function repaint(layer, stretches) {
  const byLine = Map.groupBy(stretches, ([line]) => line - 1);
  rows.forEach((row, index) => {
    const classes = [];
    for (const [, column, length, style] of byLine.get(index) ?? []) {
      const end = Math.min(column - 1 + length, row.text.length);
      for (let at = Math.max(0, Math.min(column, end) - 1); at < Math.max(end, 1); at++) classes[at] = style;
    }
    if (String(classes) !== String(row[layer] ?? "")) paint(Object.assign(row, { [layer]: classes }));
  });
}

function askColors() {
  clearTimeout(timer);
  if ($("text").hidden || !place.path) return;
  timer = setTimeout(async () => {
    const asked = source.value;
    const answer = await ask("colors", { text: asked }).catch(() => null);
    if (answer && asked === source.value) repaint("colors", answer.stretches);
  }, PAUSE_MS);
}

const ownProblems = () =>
  view?.path === place.path ? view.problems.filter((each) => each.path === view.path) : [];

function showProblemAtCaret() {
  const line = caretLine();
  update(
    $("at-caret"),
    ownProblems()
      .filter((each) => each.line === line)
      .slice(0, 2)
      .map((each) => problemItem(each)),
  );
}

// The sheet follows the caret from design to design.
function followCaret() {
  showProblemAtCaret();
  const line = caretLine();
  const design = view?.designs.findLast((each) => each.line <= line);
  if (design && design.index !== view.design.index) move({ line });
}

on("view", () => {
  repaint(
    "marks",
    ownProblems().map(({ line, column, length, severity }) => [line, column, length || 1, severity]),
  );
  showProblemAtCaret();
});

// A word that is typed or rubbed out without a pause is one step of Undo.
source.oninput = ({ inputType, timeStamp }) => {
  const { removed, inserted } = spliceOf(text(), source.value);
  const letter = removed + inserted;
  const isWordy = /^[\p{L}\p{N}]$/u.test(letter);
  const isNext = source.selectionStart === typing.caret + inserted.length - removed.length;
  const goesOn = typing.isWordy && (isWordy || letter === " ") && isNext && inputType === typing.inputType;
  const run = goesOn && timeStamp - typing.timeStamp < RUN_MS ? typing.run : Math.random();
  typing = { run, isWordy, inputType, timeStamp, caret: source.selectionStart };
  type(source.value, caretLine(), run);
};

source.onkeyup = source.onclick = followCaret;
$("text-tab").addEventListener("show", askColors);
$("tidy").onclick = () => edit("tidy");
