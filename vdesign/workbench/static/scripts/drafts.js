// The page's copies of files, and all else that a reload must not lose.
//
// A copy is { base, text }: `base` is the saved text that it was made from, or null if there was
// none. Tabs share their copies through localStorage, under a key for each file.

import { $, fill, h, notify, prose } from "./dom.js";
import { ask, Unreachable } from "./transport.js";

export const RETRY_MS = 1000;
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

export const atStart = await connect();
export const { can } = atStart;

const prefix = `vdesign:${atStart.folder}:`;
const COPIES = `${prefix}copy:`;
const copies = new Map(); // by path: { copy, stored }, where `stored` is what the store last held
const unstored = new Set(); // the paths that the browser had no room for

async function connect() {
  for (;;) {
    try {
      return await ask("library");
    } catch (error) {
      fill($("connection"), h("span", {}, prose(error.message)));
      if (!(error instanceof Unreachable)) throw error;
      await pause(RETRY_MS);
    }
  }
}

let listing = atStart.paths;

export const savedPaths = () => listing;

// The last list stands while the compiler cannot be reached.
export async function listAgain() {
  listing = await ask("library").then(
    ({ paths }) => paths,
    () => listing,
  );
}

export const recall = (store, key) => JSON.parse(store.getItem(prefix + key));

// Whether there was room.
export function keep(store, key, value) {
  try {
    store.setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export const isChanged = ({ base, text }) => base !== text;

// The same object until the copy changes, in this tab or another.
export function copyOf(path) {
  const stored = localStorage.getItem(COPIES + path);
  if (stored && stored !== copies.get(path)?.stored) copies.set(path, { copy: JSON.parse(stored), stored });
  return copies.get(path)?.copy;
}

// Change the copy in this tab alone.
export function hold(path, copy) {
  copies.set(path, { copy, stored: localStorage.getItem(COPIES + path) });
}

// A copy that has been saved stays in the store for now, which is how other tabs hear of it.
export function put(path, copy) {
  if (keep(localStorage, `copy:${path}`, copy) || !isChanged(copy)) unstored.delete(path);
  else {
    unstored.add(path);
    notify(
      `This browser has no room to keep your changes. ${can.save ? "Save" : "Download"} before you leave.`,
    );
  }
  hold(path, copy);
}

export function discard(path) {
  const { base } = copyOf(path);
  if (base !== null) return put(path, { base, text: base });
  localStorage.removeItem(COPIES + path);
  copies.delete(path);
  unstored.delete(path);
}

// By path, the copies that hold unsaved work.
export function unsaved() {
  const paths = [...keysUnder(COPIES), ...unstored].sort();
  return Object.fromEntries(paths.map((path) => [path, copyOf(path)]).filter(([, copy]) => isChanged(copy)));
}

// A name like `wanted` that is not among `saved`, and has no unsaved work other than `text`.
export function freePath(wanted, text, saved = listing) {
  const others = unsaved();
  const isTaken = (path) => saved.includes(path) || (path in others && others[path].text !== text);
  const stem = wanted.replace(/\.wpn$/i, "");
  let path = `${stem}.wpn`;
  for (let count = 2; isTaken(path); count++) path = `${stem}-${count}.wpn`;
  return path;
}

export function onChangeElsewhere(listener) {
  addEventListener("storage", ({ key }) => key?.startsWith(COPIES) && listener());
}

function keysUnder(start) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(start));
  return keys.map((key) => key.slice(start.length));
}

// Version 0.1 kept bare text, and served a file's own folder where we serve its campaign.
// With no base, every difference from the disk is put to the user.
function migrate() {
  for (const [folder, place] of Object.entries(atStart.former_folders)) {
    const start = `vdesign:${folder}:text:`;
    for (const name of keysUnder(start)) {
      const old = localStorage.getItem(start + name);
      const text = JSON.parse(old);
      const path = freePath(place + name, text, []);
      localStorage.removeItem(start + name); // to make room
      put(path, { base: null, text });
      if (unstored.has(path)) localStorage.setItem(start + name, old);
    }
  }
}

for (const path of keysUnder(COPIES)) {
  if (!isChanged(copyOf(path))) localStorage.removeItem(COPIES + path);
}
migrate();

addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
