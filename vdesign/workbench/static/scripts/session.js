// The open file. Typing changes its copy at once. Everything else is an edit, which waits in a queue
// for the compiler to apply it. Each answer also merges in what has changed on disk.

import { $, fill, h, notify, prose } from "./dom.js";
import * as drafts from "./drafts.js";
import { can, copyOf, keep, recall } from "./drafts.js";
import { hasStep, moveHistory, record, spliceOf, take } from "./history.js";
import { ask, Unreachable } from "./transport.js";

const POLL_MS = 600;

// What this tab is looking at. A `line` picks the design until the next answer names it.
export const place = { path: null, design: null, line: null };
// What every request says besides: whether secrets are shown, and what searches have found.
export const settings = { gm: false, found: {}, ...recall(sessionStorage, "settings") };
export const outcomes = new Map(); // of long searches, by the digest of what was searched
export let view = null;

// Each edit names its file and its design, and has the text that was `seen` when it was made.
const queue = recall(sessionStorage, "queue") ?? [];
const listeners = { text: [], view: [] };
let version = 0; // rises with whatever makes a view on its way out of date
let pumping = null; // settles when the page is up to date
let emptied = null; // { box, before, after }, if the last edit emptied a box, and so removed its line
let trouble = null; // why the compiler cannot be reached

export const on = (event, listener) => listeners[event].push(listener);
const tell = (event, detail) => listeners[event].forEach((listener) => listener(detail));

export const text = () => copyOf(place.path).text;
export const waiting = () => queue.length;
export const canTravel = (stack) => hasStep(place.path, stack) && !(trouble && queue.length);

export function request(path = place.path) {
  const where = path === place.path ? place : { path };
  return { ...where, ...settings, copies: { ...drafts.unsaved(), [path]: copyOf(path) } };
}

// Resolves once every edit is in the text, or as soon as it is clear that they must wait.
export async function settled() {
  while (pumping && !trouble) await Promise.race([pumping, drafts.pause(100)]);
}

// Whether it could be opened. If not, the page stays as it is.
export async function open(path, where = {}) {
  try {
    if (!(path in drafts.unsaved())) {
      const saved = (await ask("read", { path })).text;
      const wasTypedMeanwhile = path in drafts.unsaved();
      if (!wasTypedMeanwhile) drafts.hold(path, { base: saved, text: saved });
    }
  } catch (error) {
    notify(error.message);
    return false;
  }
  notify("");
  move({ path, design: null, line: null, ...where });
  return true;
}

export function move(changes = {}) {
  Object.assign(place, changes);
  version++;
  tell("text");
  refresh();
}

export function configure(changes) {
  keep(sessionStorage, "settings", Object.assign(settings, changes));
  move();
}

export function type(typed, line, run) {
  const copy = copyOf(place.path);
  record(place.path, { before: copy.text, after: typed, designs: [place.design, place.design], run });
  drafts.put(place.path, { ...copy, text: typed });
  move({ line });
}

// Edits with the same `run` are keystrokes in one box: the last stands for all.
export function edit(action, details = {}) {
  if (view?.path !== place.path) return;
  const wanted = { action, path: place.path, design: view.design, seen: text(), ...details };
  const last = queue.at(-1);
  if (!trouble) notify("");
  if (wanted.run && queue.length > 1 && last.run === wanted.run) queue.pop();
  if (action !== "delete" || JSON.stringify(last) !== JSON.stringify(wanted)) queue.push(wanted);
  refresh();
}

export function travel(stack) {
  if (trouble && queue.length) return;
  const wanted = { action: "travel", path: place.path, stack };
  if (queue.length) queue.push(wanted);
  else queue.push(...reversal(wanted));
  refresh();
}

// The last step is reversed here if nothing has changed since. Otherwise that takes a merge.
function reversal({ path, stack }) {
  const step = take(path, stack);
  if (!step) return [];
  const copy = copyOf(path);
  const reverse = { action: "merge", path, base: step.after, value: step.before, undoing: stack };
  if (copy.text !== step.after) return [{ ...reverse, design: step.designs[0] }];
  record(path, {
    before: step.after,
    after: step.before,
    designs: step.designs.toReversed(),
    undoing: stack,
  });
  drafts.put(path, { ...copy, text: step.before });
  if (path === place.path) {
    Object.assign(place, { design: step.designs[0], line: null });
    version++;
    tell("text", spliceOf(step.after, step.before));
  }
  return [];
}

// Write the open file, or a new one with its text. Throws the reason if it cannot.
export async function save(target = place.path) {
  const { path } = place;
  await settled();
  const sent = copyOf(path);
  const base = target === path ? sent.base : null;
  await ask("save", { path: target, origin: path, copies: { [target]: { base, text: sent.text } } });
  drafts.put(target, { base: sent.text, text: copyOf(path).text }); // with what was typed meanwhile
  if (target !== path) {
    moveHistory(path, target);
    drafts.discard(path);
    for (const each of queue) if (each.path === path) each.path = target;
  }
  move(place.path === path ? { path: target } : {});
  if (base === null) drafts.listAgain();
}

// One question at a time, so that fast typing makes no backlog.
function refresh() {
  keep(sessionStorage, "queue", queue);
  if (trouble) report(trouble);
  pumping ??= pump();
}

async function pump() {
  document.body.ariaBusy = true;
  try {
    while (!(await exchange())) keep(sessionStorage, "queue", queue);
  } finally {
    keep(sessionStorage, "queue", queue);
    document.body.ariaBusy = false;
    pumping = null;
  }
}

// Whether the page is now up to date.
async function exchange() {
  while (queue[0]?.action === "travel") queue.splice(0, 1, ...reversal(queue[0]));
  const [wanted] = queue;
  const path = wanted?.path ?? place.path;
  if (!copyOf(path)) drafts.hold(path, { base: wanted.seen, text: wanted.seen }); // after a reload
  const [sent, asked] = [request(path), version];
  let answer;
  try {
    const seen = wanted?.seen === sent.copies[path].text ? null : wanted?.seen;
    const isRefilled = wanted && !seen && emptied?.box === boxOf(wanted) && emptied.after === wanted.seen;
    const unemptied = isRefilled ? emptied.before : null;
    answer = await ask("view", { ...sent, edit: wanted && { ...wanted, seen, unemptied } });
  } catch (error) {
    if (error instanceof Unreachable) {
      report(error.message);
      await drafts.pause(drafts.RETRY_MS);
      return false;
    }
    report(null);
    notify(error.message);
    return wanted ? !queue.shift() : asked === version && !queue.length;
  }
  report(null);
  if (copyOf(path) !== sent.copies[path]) return false;
  const isCurrent = asked === version && path === place.path;
  if (wanted) finish(queue.shift(), answer);
  adopt(sent.copies, answer.copies, wanted?.path);
  if (isCurrent) Object.assign(place, { design: answer.design, line: null });
  tell("text", wanted?.undoing && spliceOf(answer.step.before, answer.step.after));
  if (!isCurrent || queue.length) return false;
  for (const store of [sessionStorage, localStorage]) keep(store, "place", place);
  tell("view", (view = { ...withOutcome(answer), text: text() }));
  return true;
}

// The compiler rebuilds the winner of a search that has been run, but not the rest of its outcome.
function withOutcome(answer) {
  const outcome = outcomes.get(answer.searched);
  if (!outcome) return answer;
  if (!answer.search) return { ...answer, ranking: outcome.ranking };
  const isNew = ({ message }) => !answer.problems.some((known) => known.message === message);
  const more = outcome.problems.filter(isNew).map((each) => ({ ...each, path: null, fixes: [] })); // Lines move.
  return { ...answer, search: null, sheet: outcome.sheet, problems: [...answer.problems, ...more] };
}

const boxOf = ({ path, design, entry, name, run }) => JSON.stringify([path, design, entry, name, run]);

// Record an edit, and bring those behind it up to date.
function finish(wanted, { step, design: after }) {
  const { action, path, design, seen, run, undoing, values } = wanted;
  const isEmpty = action === "set" && run && !values[0].trim();
  if (!isEmpty) emptied = null;
  else if (step.before !== step.after) emptied = { ...step, box: boxOf(wanted) };
  record(path, { ...step, designs: undoing ? [place.design, design] : [design, after], run, undoing });
  if (step.is_overtaken)
    notify("A change made by form was left out, since the same line was changed after it.");
  const isSame = (other) => other?.name === design?.name && other?.twin === design?.twin;
  for (const later of queue.filter((each) => each.path === path)) {
    if (later.seen === step.before) later.seen = step.after;
    else if (later.seen === seen) later.seen = step.seen;
    if (action === "rename" && isSame(later.design)) later.design = after;
  }
  if (action === "rename" && view?.path === path && isSame(view.design)) view.design = after;
}

// A tab in the background keeps its merges to itself: it might overwrite a keystroke in another.
function adopt(sent, changed, edited) {
  for (const [path, copy] of Object.entries(changed)) {
    if (copyOf(path) !== sent[path]) continue;
    const isShared = path === edited || (drafts.isChanged(sent[path]) && document.hasFocus());
    (isShared ? drafts.put : drafts.hold)(path, copy);
  }
}

function report(reason) {
  if (!reason && !trouble) return fill($("connection"));
  trouble = reason;
  const count = queue.length === 1 ? "One change is" : `${queue.length} changes are`;
  const kept = queue.length ? `${count} not in the text yet: keep this tab open.` : "What you type is kept.";
  fill($("connection"), reason && h("span", {}, prose(`${reason} ${kept}`)));
  tell("text");
}

// Only the files that the view rests on are looked at, so this costs the same in any campaign.
async function poll() {
  if (view && !pumping) {
    const known = view.stamps;
    const stamps = await ask("stamps", { paths: Object.keys(known) }).catch(() => ({}));
    if (Object.keys(known).some((path) => stamps[path] !== known[path])) move();
  }
  setTimeout(poll, POLL_MS);
}

if (can.follow) poll();
drafts.onChangeElsewhere(() => place.path && move());
addEventListener("beforeunload", (event) => trouble && queue.length && event.preventDefault());
