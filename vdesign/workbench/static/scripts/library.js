// The dialog that starts a design or opens a file.

import { $, button, h, update } from "./dom.js";
import { notify } from "./notice.js";
import { ask } from "./server.js";
import { move, open, place } from "./session.js";
import { atStart, keepText, unsaved } from "./storage.js";

const dialog = $("library");
let saved = atStart.paths;

// Go on where the player left off, or else welcome them.
export function begin() {
  const { starters, first } = atStart;
  const isNewRequest = first && sessionStorage.getItem("first") !== first;
  sessionStorage.setItem("first", first);
  if (isNewRequest) return open(first);
  if (saved.includes(place.path) || place.path in unsaved()) return move();
  start(starters[0].path, starters[0].text);
  browse(atStart);
}

function browse(library) {
  const { starters, paths, note } = library;
  saved = paths;
  const shelf = (title, items, style) =>
    items.length > 0 && [h("h3", {}, title), h("ul", { class: style }, items)];
  update(
    $("shelves"),
    h("ul", { class: "starters" }, starters.map(starter)),
    shelf("Kept in this browser", Object.keys(unsaved()).map((path) => draft(path, library)), "files"),
    shelf("In the folder", paths.map((path) => h("li", {}, opener(path))), "files"),
    note && [h("h3", {}, "In the folder"), h("p", { class: "quiet" }, note)],
  );
  if (!dialog.open) dialog.showModal();
  $("shelves").querySelector("button").focus();
}

function starter({ path, title, about, text }) {
  const choose = () => {
    dialog.close();
    start(path, text);
  };
  return h("li", {}, button([h("b", {}, title), " ", h("small", {}, about)], choose));
}

function opener(path) {
  return button(path, () => {
    dialog.close();
    open(path);
  });
}

function draft(path, library) {
  const discard = () => {
    if (!confirm(`Discard what you typed in ${path}?`)) return;
    keepText(path, null);
    browse(library);
  };
  const properties = { class: "discard", "aria-label": `Discard ${path}` };
  return h("li", {}, opener(path), path !== place.path && button("Discard", discard, properties));
}

// Open some text under a name that holds nothing else.
function start(wanted, text) {
  const texts = unsaved();
  const isTaken = (path) => (path in texts ? texts[path] !== text : saved.includes(path));
  let path = wanted;
  for (let count = 2; isTaken(path); count++) path = wanted.replace(/(\.wpn)?$/i, `-${count}.wpn`);
  keepText(path, text);
  open(path);
}

$("open").onclick = () => ask("library").then(browse, (error) => notify(error.message));

$("upload").onchange = async ({ target }) => {
  const [file] = target.files;
  dialog.close();
  try {
    start(file.name, new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
  } catch {
    notify(`${file.name} is not UTF-8 text. In your editor, use Save As and choose UTF-8.`);
  }
  target.value = "";
};
