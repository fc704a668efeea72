// The sheet. The server writes its HTML, with every name escaped.

import { $, h, update } from "./dom.js";
import { place, view } from "./session.js";

const FLASH_MS = 1400;

let subject = null; // the file and design on show
let earlier = new Map(); // the text of its figures

// The name of the design, such as a launcher's missile, whose figure this is, if not the sheet's.
export const partOf = (cell) => cell.closest(".part")?.dataset.design ?? null;

// While a design has a mistake its last sheet stays, dimmed, so that the page does not jump.
export function showSheet(sheet) {
  const now = JSON.stringify([place.path, view.design]);
  if (now !== subject || view.search) earlier = new Map();
  subject = now;
  $("result").hidden = !sheet && !earlier.size;
  $("sheet").inert = !sheet;
  if (!sheet) return;
  const fresh = h("div");
  fresh.innerHTML = sheet.html;
  for (const cell of fresh.querySelectorAll("[data-stat]")) {
    update(cell, h("button", { type: "button", class: "figure" }, cell.textContent));
  }
  update($("sheet"), [...fresh.children]);
  flashChanges();
}

function flashChanges() {
  const texts = new Map();
  for (const cell of $("sheet").querySelectorAll("[data-stat]")) {
    const key = JSON.stringify([partOf(cell), cell.dataset.stat, cell.dataset.line]);
    texts.set(key, cell.textContent);
    if (earlier.size && earlier.get(key) !== cell.textContent) flash(cell.firstElementChild);
  }
  earlier = texts;
}

function flash(element) {
  element.animate([{ backgroundColor: "var(--glow)", offset: 0 }], { duration: FLASH_MS, easing: "ease-in" });
}
