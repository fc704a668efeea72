// The choice of rulebook and patches.

import { $, h, update } from "./dom.js";
import { edit, view } from "./session.js";

export function showRules({ rules }) {
  const wanted = $("patch-filter").value.toLowerCase();
  const patches = rules.patches.filter(({ name, about }) =>
    `${name} ${name.replaceAll("-", " ")} ${about}`.toLowerCase().includes(wanted),
  );
  const group = (title, members, choice) =>
    members.length > 0 && h("fieldset", { id: title.replaceAll(" ", "-") }, h("legend", {}, title), members.map(choice));
  update($("rulebooks"), rules.note && h("p", { class: "quiet" }, rules.note), group("Rulebook", rules.rulebooks, rulebook));
  $("patch-filter").hidden = !rules.patches.length;
  update(
    $("patches"),
    group("Optional patches", patches.filter((each) => !each.is_usual), patch),
    group("Patches of this rulebook", patches.filter((each) => each.is_usual), patch),
  );
}

const rulebook = (book) =>
  choice(book, { type: "radio", name: "rulebook", onchange: () => edit("rulebook", { name: book.name }) });

const patch = (each) =>
  choice(each, {
    type: "checkbox",
    onchange: (event) => edit(event.target.checked ? "with" : "without", { name: each.name }),
  });

function choice({ name, about, is_on }, properties) {
  return h(
    "label",
    { id: `rule-${encodeURIComponent(name)}`, class: "choice" },
    h("input", { ...properties, checked: is_on }),
    h("span", {}, h("b", {}, name), " ", h("small", {}, about)),
  );
}

$("patch-filter").oninput = () => showRules(view);
