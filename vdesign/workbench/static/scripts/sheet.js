// The sheet, and the tools under it.

import { pin, showComparison } from "./comparison.js";
import { $, button, h, once, option, parsed, picker, update } from "./dom.js";
import { isSameDesign } from "./form.js";
import { keepMember } from "./search.js";
import { settings } from "./session.js";
import { figureOf, foldWorking, showWorking } from "./working.js";

const FLASH_MS = 1400;

let drawn = null; // the last view
let gm = false; // whether it showed secrets
let earlier = new Map(); // the text of each figure on the last sheet

// While a design has a mistake its last sheet stays, dimmed, so that the page does not jump.
export function showSheet(view) {
  const { sheet, search, path, is_secret } = view;
  if (drawn?.path !== path) foldWorking();
  if (!isSameDesign(drawn, view) || gm !== settings.gm || search || is_secret) earlier = new Map();
  [drawn, gm] = [view, settings.gm];
  $("result").hidden = !sheet && !earlier.size;
  $("secret").hidden = !is_secret;
  $("sheet").inert = !sheet;
  if (sheet) draw(sheet.html);
  else if (!earlier.size) $("sheet").replaceChildren();
  update(
    $("sheet-tools"),
    sheet ? tools(sheet) : h("p", { class: "quiet" }, "This is the last sheet that could be built."),
  );
  showWorking(sheet);
  showComparison(sheet?.figures);
}

function draw(html) {
  const fresh = parsed(html);
  // The rows of a further table, such as a loadout's items, are not this design's own figures.
  for (const cell of fresh.querySelectorAll("table:has(caption) [data-stat]")) delete cell.dataset.stat;
  for (const cell of fresh.querySelectorAll("[data-stat]")) {
    cell.replaceChildren(h("button", { type: "button", class: "figure" }, cell.textContent));
  }
  update($("sheet"), [...fresh.children]);
  const texts = new Map();
  for (const cell of $("sheet").querySelectorAll("[data-stat]")) {
    const key = JSON.stringify(figureOf(cell));
    texts.set(key, cell.textContent);
    if (earlier.size && earlier.get(key) !== cell.textContent) flash(cell.firstElementChild);
  }
  earlier = texts;
}

function flash(element) {
  element.animate([{ backgroundColor: "var(--glow)", offset: 0 }], { duration: FLASH_MS, easing: "ease-in" });
}

function tools({ members, not_shown, figures }) {
  const [first] = members;
  const names = members.map(({ name }, index) => option(index, name));
  const keep = (index) => keepMember(members[index]);
  return [
    h(
      "p",
      { class: "quiet" },
      not_shown > 0 && `${not_shown} more members are in a download. `,
      members.length > 0 && "Click any figure to see how it is worked out.",
    ),
    members.length > 1 &&
      picker("Keep one as a design of its own…", names, keep, { "aria-label": "Keep a member" }),
    members.length === 1 &&
      first.picks &&
      button(
        "Keep this design",
        once(() => keep(0)),
        { class: "primary" },
      ),
    figures && button("Pin to compare", pin, { id: "pin" }),
  ];
}
