// The list of what is wrong, and the strip that keeps the outcome in sight on a phone.

import { $, button, fill, h, prose, update } from "./dom.js";
import { edit, open, place, view } from "./session.js";
import { goTo } from "./text.js";

const MOST_SHOWN = 20;

export function showProblems({ problems, design, sheet, search }) {
  const isElsewhere = (problem) => Boolean(problem.design) && problem.design !== design?.name;
  const sorted = problems.toSorted((one, other) => isElsewhere(one) - isElsewhere(other));
  const hidden = sorted.length - MOST_SHOWN;
  fill(
    $("problems"),
    sorted
      .slice(0, MOST_SHOWN)
      .map((each) => problemItem(each, isElsewhere(each) && `${each.design}: `, link(each))),
    hidden > 0 && h("li", {}, `and ${hidden} more`),
  );
  const summary =
    sheet && ($("sheet").querySelector(".summary") ?? $("sheet").querySelector("h2, p")).textContent;
  const error = !summary && sorted.find(({ severity }) => severity === "error");
  $("glance").classList.toggle("error", Boolean(error));
  const words = error ? error.message : (summary ?? (search && "Ready to search"));
  update($("glance"), h("span", {}, prose(words)), h("a", { href: "#results" }, "Results"));
}

export function problemItem({ severity, message, hint, rule, fixes }, prefix, ...more) {
  const seen = view?.text;
  const fix = ({ label, start, end, value }) =>
    button(prose(label), ({ detail }) => detail > 1 || edit("fix", { start, end, value, seen }), {
      class: "fix",
    });
  return h(
    "li",
    { class: severity },
    h(
      "div",
      {},
      h("strong", {}, prefix, prose(message)),
      hint && h("p", {}, prose(hint)),
      rule && h("small", {}, rule),
      fixes.length > 0 && h("div", { class: "tools" }, fixes.map(fix)),
    ),
    more,
  );
}

function link({ path, line, column }) {
  const isHere = path === place.path;
  const go = async () => (isHere || (await open(path, { line }))) && goTo(line, column);
  return path && button(isHere ? `line ${line}` : `${path}:${line}`, go);
}
