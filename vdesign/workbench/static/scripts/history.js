// What this tab has done to each file, for Undo and Redo.
//
// A file's log has a splice for every change to its text, whoever made it, and a step points at one
// of this tab's own. Undoing a step reverses that change alone, as `git revert` does.

import { keep, recall } from "./drafts.js";

const MOST_SPLICES = 1000;

const histories = new Map();

// The least stretch of `before` to replace in order to get `after`.
export function spliceOf(before, after) {
  const most = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  while (at < most && before[at] === after[at]) at++;
  while (tail < most - at && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return {
    at,
    removed: before.slice(at, before.length - tail),
    inserted: after.slice(at, after.length - tail),
  };
}

const reversed = (text, { at, removed, inserted }) =>
  text.slice(0, at) + removed + text.slice(at + inserted.length);

function historyOf(path) {
  if (!histories.has(path)) {
    histories.set(
      path,
      recall(sessionStorage, `history:${path}`) ?? { text: null, log: [], undo: [], redo: [] },
    );
  }
  return histories.get(path);
}

export const hasStep = (path, stack) => historyOf(path)[stack].length > 0;

// `designs` are those in view before and after. Changes with the same `run` in a row make one step.
// `undoing` is the stack that the change was taken from, if it reverses an earlier one.
export function record(path, { before, after, designs, run, undoing }) {
  if (before === after) return;
  const history = historyOf(path);
  const { log, undo } = history;
  if (run && undo.at(-1)?.run === run && undo.at(-1).index === log.length - 1 && history.text === before) {
    before = reversed(before, log.pop());
    designs = [undo.pop().designs[0], designs[1]];
  } else if (history.text !== null && history.text !== before) log.push(spliceOf(history.text, before));
  if (before !== after) {
    history[undoing === "undo" ? "redo" : "undo"].push({ index: log.length, designs, run });
    log.push(spliceOf(before, after));
  }
  if (!undoing) history.redo = [];
  history.text = after;
  trim(history, log.length - MOST_SPLICES);
  store(path);
}

// Remove the last step of a stack, and give the texts on either side of it.
export function take(path, stack) {
  const history = historyOf(path);
  const step = history[stack].pop();
  if (!step) return null;
  const after = history.log.slice(step.index + 1).reduceRight(reversed, history.text);
  store(path);
  return { before: reversed(after, history.log[step.index]), after, designs: step.designs };
}

export function moveHistory(from, to) {
  histories.set(to, structuredClone(historyOf(from)));
  store(to);
}

function trim(history, count) {
  if (count <= 0) return;
  history.log.splice(0, count);
  for (const stack of ["undo", "redo"]) {
    const steps = history[stack].filter(({ index }) => index >= count);
    history[stack] = steps.map((step) => ({ ...step, index: step.index - count }));
  }
}

// A history that does not fit lasts until the page is reloaded.
function store(path) {
  keep(sessionStorage, `history:${path}`, historyOf(path)) || keep(sessionStorage, `history:${path}`, null);
}
