// Sorting and filtering. The page reads without them.
"use strict";
const collator = new Intl.Collator("en", { numeric: true });

// What a figure sorts by: $1,200 is 1200, 6d×5(2) its average roll, and a RoF of 1/6 a sixth.
function magnitude(cell) {
  const text = cell.textContent.replace(/[$,]/g, "");
  const dice = text.match(/^(\d+)d([+-]\d+)?(?:[×x](\d+))?/);
  if (dice) return (dice[1] * 3.5 + Number(dice[2] ?? 0)) * (dice[3] ?? 1);
  const rate = cell.dataset.stat === "rof" && text.match(/^(\d+)[/:](\d+)/);
  return rate ? rate[1] / rate[2] : parseFloat(text);
}

// Numbers, then words; an empty cell is last either way.
function comparer(index, sign) {
  return (...rows) => {
    const [a, b] = rows.map((row) => row.cells[index]);
    const [x, y] = [a, b].map(magnitude);
    const empty = (a.textContent === "—") - (b.textContent === "—");
    const words = collator.compare(a.textContent, b.textContent);
    return empty || sign * (isNaN(x) - isNaN(y) || x - y || words);
  };
}

// Each design's rows are sorted, and then the designs by their first.
function sort(table, heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const each of heading.parentElement.cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const compare = comparer(heading.cellIndex, ascending ? 1 : -1);
  for (const body of table.tBodies) {
    const [name, ...rows] = body.rows;
    name.after(...rows.slice(0, -1).sort(compare));
  }
  table.append(...[...table.tBodies].sort((a, b) => compare(a.rows[1], b.rows[1])));
}

const tables = [...document.querySelectorAll("table.listings")];
for (const table of tables) {
  for (const heading of table.tHead.rows[0].cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sort(table, heading));
    heading.append(button);
  }
}

const search = document.querySelector("search");
const listings = tables.flatMap((table) => [...table.tBodies]).map((body) => {
  const cells = [...body.querySelectorAll("th, td")].map((cell) => cell.textContent);
  return { body, text: cells.join(" ").toLowerCase() };
});
search.hidden = false;
search.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { body, text } of listings) body.hidden = !words.every((word) => text.includes(word));
  for (const table of tables) {
    table.closest("section").hidden = [...table.tBodies].every((body) => body.hidden);
  }
  const shown = listings.filter(({ body }) => !body.hidden).length;
  search.querySelector("output").value = words.length ? `${shown} of ${listings.length}` : "";
});
