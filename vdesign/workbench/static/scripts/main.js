// Draw every part of the page from each new view, and open the first file.

import { $ } from "./dom.js";
import { showEditors } from "./editors.js";
import { showFile } from "./files.js";
import { showForm } from "./form.js";
import { begin } from "./library.js";
import { showProblems } from "./problems.js";
import { showSearch } from "./search.js";
import { on } from "./session.js";
import { showSheet } from "./sheet.js";
import { showText } from "./text.js";

let shown = null;

// Another file starts at its top.
on("text", showText);
on("view", ({ path }) => {
  if (path !== shown) for (const pane of [window, $("results")]) pane.scrollTo(0, 0);
  shown = path;
});
for (const show of [showFile, showEditors, showForm, showSearch, showSheet, showProblems]) on("view", show);

await begin();
