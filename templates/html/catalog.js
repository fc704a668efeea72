// Sorting and filtering. The page reads without them.
"use strict";
const collator = new Intl.Collator("en", { numeric: true });

// Numbers, then words; an empty cell is last either way.
function comparer(index, sign) {
  return (...rows) => {
    const [a, b] = rows.map((row) => row.cells[index]);
    const [x, y] = [a, b].map((cell) => parseFloat(cell.dataset.order));
    const empty = ("empty" in a.dataset) - ("empty" in b.dataset);
    return empty || sign * (isNaN(x) - isNaN(y) || x - y || collator.compare(a.textContent, b.textContent));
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
    // It lies over the heading, and not around its text, which would not repeat on printed pages.
    const button = document.createElement("button");
    button.setAttribute("aria-label", `Sort by ${heading.textContent}`);
    button.addEventListener("click", () => sort(table, heading));
    heading.append(button);
  }
}

const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+(?:[.,]\p{N}+)*/gu) ?? [];
const LEVEL = /\btl ?(\d+)/gi;

const links = new Map([...document.querySelectorAll("nav a")].map((a) => [a.hash, a.parentElement]));
const listings = tables.flatMap((table) => [...table.tBodies]).map((body) => {
  const { kind, tl } = body.dataset;
  const tags = [...body.querySelectorAll(".tags span")].map((tag) => tag.textContent);
  // The remarks' figures and notes name other rounds and kinds, so only the description counts.
  const shown = body.querySelectorAll(":scope > tr:not(.remarks) > *, .description");
  const words = new Set(wordsOf([kind, ...[...shown].map((each) => each.textContent)].join(" ")));
  const link = links.get(`#${body.id}`);
  return { body, link, words, kind: [kind], tl: tl ? tl.split(" ") : [], tag: tags };
});

const search = document.querySelector("search");
const box = search.querySelector("input");
const selects = [...search.querySelectorAll("select")];
for (const select of selects) {
  const values = [...new Set(listings.flatMap((listing) => listing[select.name]))].sort(collator.compare);
  select.append(...values.map((value) => new Option(select.name === "tl" ? `TL${value}` : value, value)));
  select.hidden = !values.length;
}

// A typed word must be a whole word; TL7 is a tech level, and a kind's name is that kind.
function matcher() {
  const levels = [...box.value.matchAll(LEVEL)].map((found) => Number(found[1]));
  const kinds = new Set(listings.map((listing) => listing.kind[0]));
  const words = wordsOf(box.value.replace(LEVEL, " "));
  return (listing) =>
    selects.every(({ name, value }) => !value || listing[name].includes(value)) &&
    (!levels.length || listing.tl.some((level) => levels.includes(parseInt(level)))) &&
    words.every((word) => (kinds.has(word) ? listing.kind[0] === word : listing.words.has(word)));
}

function filter() {
  const matches = matcher();
  for (const listing of listings) listing.body.hidden = listing.link.hidden = !matches(listing);
  for (const table of tables) {
    const section = table.closest("section");
    section.hidden = [...table.tBodies].every((body) => body.hidden);
    links.get(`#${section.id}`).parentElement.hidden = section.hidden;
  }
  const shown = listings.filter(({ body }) => !body.hidden).length;
  search.querySelector("output").value = `${shown} of ${listings.length}`;
}

search.hidden = false;
search.addEventListener("input", filter);
// Going back restores the filters' values, after `pageshow` and with no `input` event.
addEventListener("pageshow", () => setTimeout(filter));
addEventListener("popstate", () => setTimeout(filter));
filter();
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${search.offsetHeight}px`)).observe(search);

// On a phone the contents would push the first weapon off the screen.
const contents = document.querySelector(".contents");
contents.open = contents.offsetHeight < innerHeight * 0.6;
addEventListener("beforeprint", () => (contents.open = true));
