// The form, drawn from the server's description of the design's inputs.

import { control } from "./controls.js";
import { $, button, h, option, prose, update } from "./dom.js";
import { ask } from "./server.js";
import { edit, move, place, request, view } from "./session.js";

const PAUSE_MS = 250;

let unfit = {}; // by input, the choices that the rest of the design rules out, and why
let pause = null;
let awaited = null; // the id of a box that has been asked for, and is to have the focus

export function showForm(shown) {
  draw(shown.form);
  $(awaited)?.focus();
  awaited = null;
  clearTimeout(pause);
  pause = setTimeout(async () => {
    unfit = await ask("unfit", request()).catch(() => ({}));
    if (shown === view && !place.edits.length) draw(shown.form);
  }, PAUSE_MS);
}

function draw(form) {
  if (!form) {
    const advice = "There is no design to show. Add one above, or open the Text tab.";
    return update($("form"), h("p", { class: "quiet" }, advice));
  }
  const rename = (event) => edit("rename", { value: event.target.value });
  update(
    $("form"),
    h(
      "div",
      { class: "fields" },
      h(
        "div",
        { class: "field wide" },
        h("label", { for: "name" }, "Name"),
        h("input", { id: "name", type: "text", value: form.name, autocomplete: "off", oninput: rename }),
        isRefused(form.name)
          ? h("small", { class: "fault" }, "Each design needs a name of its own.")
          : h("small", {}, form.about),
      ),
      form.fields.map(field),
    ),
    clauses(form),
  );
}

function isRefused(name) {
  const letters = (text) => text.replace(/\s/g, "");
  return document.activeElement.id === "name" && letters($("name").value) !== letters(name);
}

function field(described) {
  const { name, label, about, problem, is_required, is_wide } = described;
  const id = `input-${encodeURIComponent(name)}`;
  const reasons = new Map(Object.entries(unfit[name] ?? {}));
  const properties = {
    id,
    "aria-describedby": `${id}-about`,
    "aria-invalid": problem && "true",
    "aria-required": is_required && "true",
  };
  return h(
    "div",
    { id: `${id}-field`, class: is_wide ? "field wide" : "field" },
    h("label", { for: id }, label),
    control({ ...described, id, unfit: reasons }, properties, (values) => edit("set", { name, values })),
    h("small", { id: `${id}-about`, class: problem && "fault" }, prose(problem || about)),
  );
}

function clauses({ clauses, keywords, advice, stats }) {
  const add = (name) => {
    awaited = `clause-${clauses.length}`;
    edit("clause", { index: clauses.length, name, value: "" });
  };
  const adders = keywords.map(({ name, label }) => button(`+ ${label}`, () => add(name)));
  return h(
    "fieldset",
    { class: "clauses" },
    h("legend", {}, "Checks and searches"),
    h("p", { class: "quiet" }, prose(advice)),
    clauses.map((each, index) => clause(each, index, keywords)),
    h("div", { id: "adders", class: "tools" }, adders),
    h("datalist", { id: "stats" }, stats.map((stat) => option(stat))),
  );
}

function clause({ name, value, problem }, index, keywords) {
  const id = `clause-${index}`;
  const { label = name, example } = keywords.find((each) => each.name === name) ?? {};
  return h(
    "div",
    { id: `${id}-field`, class: "clause" },
    h("label", { for: id }, label),
    h("input", {
      id,
      type: "text",
      value,
      list: "stats",
      placeholder: example,
      autocomplete: "off",
      autocapitalize: "off",
      "aria-invalid": problem && "true",
      oninput: (event) => edit("clause", { index, name, value: event.target.value }),
    }),
    button("×", () => edit("drop clause", { index }), { "aria-label": `Remove ${label} ${value}` }),
    problem && h("small", { class: "fault" }, prose(problem)),
  );
}

// A box keeps what is typed while it has the focus, and then shows what the text says.
$("form").addEventListener("focusout", ({ target }) => target.type === "text" && move());
