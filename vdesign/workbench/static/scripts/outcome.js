// All that follows from building the design: its problems, its sheet, and what hangs on that.

import { pin, showComparison } from "./comparison.js";
import { $, button, h, option, picker, update } from "./dom.js";
import { showProblems } from "./problems.js";
import { keepMember, showRanking } from "./ranking.js";
import { showSheet } from "./sheet.js";
import { showWorking } from "./working.js";

export function showOutcome({ problems, sheet, ranking }) {
  showRanking(ranking);
  showSheet(sheet);
  showProblems(problems, sheet && summary());
  showWorking(sheet);
  showComparison(sheet?.members.length === 1 ? sheet.members[0].lines : []);
  update($("sheet-tools"), sheet ? tools(sheet) : h("p", { class: "quiet" }, "This is the last sheet that could be built."));
}

const summary = () => ($("sheet").querySelector(".summary") ?? $("sheet").querySelector("h2")).textContent;

function tools({ members, not_shown }) {
  const [first] = members;
  const keepOne = picker(
    "Keep one as a design of its own…",
    members.map(({ name }, index) => option(index, name)),
    (index) => keepMember(members[index]),
    { "aria-label": "Keep a member" },
  );
  return [
    h(
      "p",
      { class: "quiet" },
      not_shown > 0 && `${not_shown} more members are in the PDF. `,
      "Click any figure to see how it is worked out.",
    ),
    members.length > 1 && keepOne,
    members.length === 1 && first.picks && button("Keep this design", () => keepMember(first), { class: "primary" }),
    members.length === 1 && button("Pin to compare", pin, { id: "pin" }),
  ];
}
