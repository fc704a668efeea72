// Draw every part of the page from each new view, and open the first file.

import { $ } from "./dom.js";
import { showEditors } from "./editors.js";
import { showFile } from "./files.js";
import { showForm } from "./form.js";
import "./importing.js";
import { begin } from "./library.js";
import { showProblems } from "./problems.js";
import { showSearch } from "./search.js";
import { on, place, view } from "./session.js";
import { showSheet } from "./sheet.js";
import { showTarget } from "./target.js";
import { showText } from "./text.js";

let shown = null;

// Until another file's first view comes, what is drawn belongs to the last one.
function shutStale() {
  for (const id of ["designs", "form", "rules", "results"]) $(id).inert = view?.path !== place.path;
}

on("text", showText);
on("text", shutStale);
on("view", shutStale);

// Another file starts at its top.
on("view", ({ path }) => {
  if (path !== shown) for (const pane of [window, $("results")]) pane.scrollTo(0, 0);
  shown = path;
});
for (const show of [showFile, showEditors, showForm, showSearch, showSheet, showTarget, showProblems])
  on("view", show);

await begin();
