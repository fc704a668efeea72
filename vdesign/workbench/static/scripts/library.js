// The dialog that starts a design or opens a file, and the choice of the first one.

import { $, button, h, notify, update } from "./dom.js";
import {
  atStart,
  can,
  discard,
  freePath,
  hold,
  keep,
  listAgain,
  put,
  recall,
  savedPaths,
  unsaved,
} from "./drafts.js";
import { focusWhenDrawn } from "./form.js";
import { move, open, place } from "./session.js";

const dialog = $("library");

// Go on where this tab left off, or another did; or else welcome the player.
export async function begin() {
  const { starters, first, paths } = atStart;
  const isNewRequest = first && recall(sessionStorage, "first") !== first;
  keep(sessionStorage, "first", first);
  const last = recall(sessionStorage, "place") ?? recall(localStorage, "place");
  const isThere = last && (paths.includes(last.path) || last.path in unsaved());
  const design = last?.design?.name === undefined ? null : last.design;
  if (isNewRequest ? await open(first) : isThere && (await open(last.path, { design }))) return;
  if (isNewRequest) return browse();
  openText(starters[0].path, starters[0].text, { isKept: false });
  browse();
}

// Open some text as a new, unsaved file, under a name like `wanted` that holds nothing else.
export function openText(wanted, text, { isKept = true } = {}) {
  const copy = { base: null, text: text.replace(/\r\n?/g, "\n") };
  const path = freePath(wanted, copy.text);
  (isKept ? put : hold)(path, copy);
  dialog.close();
  notify("");
  move({ path, design: null, line: null });
}

function browse() {
  const shelf = (title, items) =>
    items.length > 0 && [h("h3", {}, title), h("ul", { class: "files" }, items)];
  update(
    $("shelves"),
    h("ul", { class: "starters" }, atStart.starters.map(starter)),
    shelf(can.save ? "Unsaved" : "Kept in this browser", Object.keys(unsaved()).map(draft)),
    shelf(
      "In the folder",
      savedPaths().map((path) => h("li", {}, opener(path))),
    ),
  );
  if (!dialog.open) dialog.showModal();
  $("shelves").querySelector("button").focus();
}

function starter({ path, title, about, text }) {
  const choose = () => {
    focusWhenDrawn("name");
    openText(path, text);
  };
  return h("li", {}, button([h("b", {}, title), " ", h("small", {}, about)], choose));
}

function opener(path) {
  return button(path, () => {
    dialog.close();
    open(path);
  });
}

function draft(path) {
  const drop = () => {
    if (!confirm(`Discard what you typed in ${path}?`)) return;
    discard(path);
    browse();
    if (place.path) move();
  };
  const properties = { class: "discard", "aria-label": `Discard ${path}` };
  return h("li", {}, opener(path), path !== place.path && button("Discard", drop, properties));
}

$("open").onclick = async () => {
  await listAgain();
  browse();
};
