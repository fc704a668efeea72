// Keep ticked shots in this browser, by the document and the design.
"use strict";
for (const row of document.querySelectorAll(".boxes")) {
  const sheet = row.closest("[data-design]");
  const place = [...sheet.querySelectorAll(".boxes")].indexOf(row);
  const label = row.querySelector("small")?.textContent ?? "";
  const key = `vdesign shots ${location.pathname} ${sheet.dataset.design} ${place} ${label}`;
  const boxes = [...row.querySelectorAll("input")];
  const ticked = JSON.parse(localStorage.getItem(key) ?? "[]");
  for (const [place, box] of boxes.entries()) box.checked = ticked.includes(place);
  row.addEventListener("change", () => {
    localStorage.setItem(key, JSON.stringify(boxes.flatMap((box, place) => (box.checked ? [place] : []))));
  });
}
