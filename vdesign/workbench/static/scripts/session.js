// The open file. Its text is the only truth: the form asks the server to edit it, and the server
// answers with the new text and a view of it.

import { notify } from "./notice.js";
import { ask, Unreachable } from "./server.js";
import { keep, keepText, recall, textOf, unsaved } from "./storage.js";

const RETRY_MS = 1500;
const MOST_UNDONE = 100;

// `edits` are those not yet in the text. `line`, if set, picks the design.
export const place = { path: null, design: 0, line: null, edits: [], ...recall("place") };
export let view = null;

const watchers = [];
let history = [];
let version = 0; // rises with whatever makes an answer on its way out of date
let isAsking = false;
let wasUnreachable = false;

export const watch = (watcher) => watchers.push(watcher);
export const request = () => ({ ...place, unsaved: unsaved() });
export const canUndo = () => history.length > 0;

export function open(path) {
  history = [];
  move({ path, design: 0, line: null, edits: [] });
}

export function move(changes = {}) {
  Object.assign(place, changes);
  version++;
  refresh();
}

export function type(text, line) {
  remember("typing");
  keepText(place.path, text);
  move({ line });
}

export function edit(action, details = {}) {
  const isTyping = document.activeElement.type === "text";
  remember(isTyping ? document.activeElement.id : null);
  place.edits.push({ action, design: place.design, ...details });
  refresh();
}

export function undo() {
  const { text, design } = history.pop();
  keepText(place.path, text);
  move({ design, line: null, edits: [] });
}

export function revert() {
  remember(null);
  keepText(place.path, null);
  move({ edits: [] });
}

// A run of keystrokes in one box is undone as one.
function remember(box) {
  if (!wasUnreachable) notify("");
  if (box && history.at(-1)?.box === box) return;
  history = [...history.slice(-MOST_UNDONE), { box, text: textOf(place.path), design: place.design }];
}

// One question at a time, so that fast typing makes no queue.
async function refresh() {
  keep("place", place);
  if (isAsking) return;
  isAsking = true;
  document.body.ariaBusy = true;
  while (!(await exchange()));
  isAsking = false;
  document.body.ariaBusy = false;
}

// Whether the page is now up to date.
async function exchange() {
  const [asked, sent] = [version, place.edits.length];
  let answer;
  try {
    answer = await ask("view", request());
  } catch (error) {
    notify(error.message);
    wasUnreachable = error instanceof Unreachable;
    if (wasUnreachable) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    else if (asked === version) place.edits = place.edits.slice(sent);
    return !wasUnreachable && asked === version && !sent;
  }
  if (wasUnreachable) notify("");
  wasUnreachable = false;
  if (asked !== version) return false;
  if (sent || !answer.is_changed) keepText(place.path, answer.is_changed ? answer.text : null);
  Object.assign(place, { design: answer.design, line: null, edits: place.edits.slice(sent) });
  keep("place", place);
  if (place.edits.length) return false;
  view = answer;
  for (const watcher of watchers) watcher(view);
  return true;
}

// Another tab may have changed this file, or one that it imports.
addEventListener("storage", (event) => event.key?.includes(":text:") && place.path && move());
