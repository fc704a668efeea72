// The list of what is wrong, and the strip that keeps the outcome in sight on a phone.

import { $, button, fill, h, prose, update } from "./dom.js";
import { open, place, view } from "./session.js";
import { goTo } from "./text.js";

const MOST_SHOWN = 20;

export function showProblems(problems, summary) {
  const isElsewhere = ({ design }) => Boolean(design) && design !== view.form?.name;
  const sorted = problems.toSorted((one, other) => isElsewhere(one) - isElsewhere(other));
  const hidden = sorted.length - MOST_SHOWN;
  fill(
    $("problems"),
    sorted.slice(0, MOST_SHOWN).map((problem) => item(problem, isElsewhere(problem))),
    hidden > 0 && h("li", {}, `and ${hidden} more`),
  );
  const error = !summary && sorted.find(({ severity }) => severity === "error");
  $("glance").classList.toggle("error", Boolean(error));
  update($("glance"), h("span", {}, prose(error ? error.message : summary)), h("b", {}, "Results"));
}

function item({ severity, message, hint, rule, design, path, line, column }, isElsewhere) {
  const isHere = path === place.path;
  const go = () => (isHere ? goTo(line, column) : open(path));
  return h(
    "li",
    { class: severity },
    h(
      "div",
      {},
      h("strong", {}, isElsewhere && `${design}: `, prose(message)),
      hint && h("p", {}, prose(hint)),
      rule && h("small", {}, rule),
    ),
    path && button(isHere ? `line ${line}` : `${path}:${line}`, go),
  );
}
