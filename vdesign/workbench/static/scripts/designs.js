// The bar that picks, adds and removes the designs of the open file.

import { $, button, h, option, picker, update } from "./dom.js";
import { canUndo, edit, move, place, revert, undo } from "./session.js";

export function showDesigns({ designs, design, kinds, is_changed, is_saved }) {
  const names = designs.map(({ name, is_faulty }, index) =>
    option(index, `${is_faulty ? "⚠ " : ""}${name || "(no name)"}`),
  );
  const pick = (event) => move({ design: Number(event.target.value), line: null });
  const add = (value) => edit("add", { value });
  const isEmpty = !designs.length;
  update(
    $("designs"),
    h("select", { id: "design", "aria-label": "Design", value: design, onchange: pick, disabled: isEmpty }, names),
    picker("Add…", kinds.map((kind) => option(kind)), add, { id: "add", "aria-label": "Add a design" }),
  );
  update(
    $("actions"),
    button("Copy", () => edit("copy"), { disabled: isEmpty, title: "Add a copy of this design" }),
    button("Delete", () => edit("delete"), { disabled: isEmpty, title: "Delete this design" }),
    button("Undo", undo, { disabled: !canUndo() }),
  );
  update(
    $("path"),
    h("b", {}, place.path),
    is_changed && h("span", {}, "kept in this browser"),
    is_changed && is_saved && button("Revert", revert, { title: "Go back to the saved file" }),
  );
  document.title = `${place.path} · vdesign workbench`;
}
