// What surrounds the form and the text: the choice of design, Undo, the tabs, and the Rules tab.

import { $, button, h, once, option, picker, update } from "./dom.js";
import { can, keep, recall } from "./drafts.js";
import { canTravel, edit, move, on, travel, view } from "./session.js";

$("rules-tab").hidden = !can.rules;
const tabs = [...document.querySelectorAll("[role=tab]:not([hidden])")];

export function showEditors({ designs, design, kinds }) {
  const names = designs.map(({ name, is_faulty }, index) =>
    option(index, `${is_faulty ? "⚠ " : ""}${name || "(no name)"}`),
  );
  const pick = ({ target }) => move({ design: designs[target.value], line: null });
  const add = (value) => edit("add", { value });
  const disabled = !design;
  update(
    $("designs"),
    h(
      "select",
      { id: "design", "aria-label": "Design", value: design?.index, onchange: pick, disabled },
      names,
    ),
    picker(
      "Add…",
      kinds.map((kind) => option(kind)),
      add,
      { id: "add", "aria-label": "Add a design" },
    ),
    button(
      "Copy",
      once(() => edit("copy")),
      { id: "copy", disabled, title: "Add a copy of this design" },
    ),
    button(
      "Delete",
      once(() => edit("delete")),
      { id: "delete", disabled, title: "Delete this design" },
    ),
  );
  if (can.rules) showRules();
}

function showRules() {
  const { note, rulebooks, patches } = view.rules;
  const wanted = $("patch-filter").value.toLowerCase();
  const found = patches.filter(({ name, about }) =>
    `${name} ${name.replaceAll("-", " ")} ${about}`.toLowerCase().includes(wanted),
  );
  const group = (title, members, control) =>
    members.length > 0 &&
    h("fieldset", { id: title.replaceAll(" ", "-") }, h("legend", {}, title), members.map(control));
  update($("rulebooks"), note && h("p", { class: "quiet" }, note), group("Rulebook", rulebooks, rulebook));
  $("patch-filter").hidden = !patches.length;
  update(
    $("patches"),
    group(
      "Optional patches",
      found.filter((each) => !each.is_usual),
      patch,
    ),
    group(
      "Patches of this rulebook",
      found.filter((each) => each.is_usual),
      patch,
    ),
  );
}

const rulebook = (book) =>
  choice(book, { type: "radio", name: "rulebook", onchange: () => edit("rulebook", { name: book.name }) });

const patch = (each) =>
  choice(each, {
    type: "checkbox",
    onchange: ({ target }) => edit(target.checked ? "with" : "without", { name: each.name }),
  });

function choice({ name, about, is_on }, properties) {
  return h(
    "label",
    { id: `rule-${encodeURIComponent(name)}`, class: "choice" },
    h("input", { ...properties, checked: is_on }),
    h("span", {}, h("b", {}, name), " ", h("small", {}, about)),
  );
}

$("patch-filter").oninput = showRules;

export function showTab(name) {
  const chosen = tabs.find((tab) => tab.id === `${name}-tab`) ?? tabs[0];
  for (const tab of tabs) {
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
  keep(sessionStorage, "tab", name);
  chosen.dispatchEvent(new Event("show"));
}

tabs.forEach((tab, index) => {
  tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((index + step) % tabs.length);
    next?.focus();
    next?.click();
  };
});
showTab(recall(sessionStorage, "tab"));

// A disabled button would drop the focus after its last step.
for (const stack of ["undo", "redo"]) {
  $(stack).onclick = () => travel(stack);
  on("text", () => ($(stack).ariaDisabled = !canTravel(stack)));
}

// The browser's own history knows one box only. It is left to boxes that are not part of the file.
const isOwnBox = (target) =>
  target.matches("input, textarea") && (!target.closest("#form, #text") || target.isPending);

addEventListener("keydown", (event) => {
  const stack = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
  if (!stack || !(event.ctrlKey || event.metaKey) || event.altKey || !view) return;
  if (event.target.closest("dialog") || (isOwnBox(event.target) && !event.target.closest(".choice"))) return;
  event.preventDefault();
  travel(stack);
});

addEventListener("beforeinput", (event) => {
  const stack = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
  if (!stack || isOwnBox(event.target)) return;
  event.preventDefault();
  travel(stack);
});
