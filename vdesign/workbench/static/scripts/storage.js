// What a reload must not lose. Each folder that is served has its own.

import { ask } from "./server.js";
import { notify } from "./notice.js";

export const atStart = await ask("library");
const prefix = `vdesign:${atStart.folder}:`;
const unstored = new Map(); // what the browser had no room for

export function recall(key) {
  return unstored.has(key) ? unstored.get(key) : JSON.parse(localStorage.getItem(prefix + key));
}

// Keeping null forgets.
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    notify("This browser has no room to keep your changes. Download the .wpn before you leave.");
  }
}

// The text of each file that is not as it is saved. One key a file, so tabs can share the store.
export function unsaved() {
  const stored = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  const keys = [...stored.map((key) => key.slice(prefix.length)), ...unstored.keys()];
  const texts = keys.filter((key) => key.startsWith("text:")).sort();
  return Object.fromEntries(texts.map((key) => [key.slice("text:".length), recall(key)]));
}

export const textOf = (path) => recall(`text:${path}`);
export const keepText = (path, text) => keep(`text:${path}`, text);

addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
