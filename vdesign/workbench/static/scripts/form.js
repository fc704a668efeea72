// The form, drawn from the compiler's description of the design's inputs.

import { $, button, h, once, option, picker, prose, update } from "./dom.js";
import { savedPaths } from "./drafts.js";
import { edit, move, request, view, waiting } from "./session.js";
import { ask } from "./transport.js";

const PAUSE_MS = 250;

let unfit = {}; // by input, the choices that the rest of the design rules out, and why
let timer = null;
let awaited = null; // the id of a box that is to have the focus once it is drawn
let run = null; // names the keystrokes of one visit to a box
let added = null; // the place of an entry that is to be drawn unfolded
let drawn = null; // the view that the form shows
let naming = null; // { box, apply }, for the name that was last typed in

export const focusWhenDrawn = (id) => (awaited = id);

export function showForm(shown) {
  if (!isSameDesign(drawn, shown)) {
    // What was being typed for one design must not run on into another.
    if (naming) naming.box.isPending = false;
    $("form").replaceChildren();
    $("form").scrollTo(0, 0);
    unfit = {};
  }
  draw((drawn = shown).form);
  if (awaited) ($(awaited)?.checkVisibility() ? $(awaited) : $("design")).focus();
  awaited = added = null;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const answer = await ask("unfit", request()).catch(() => ({}));
    if (shown !== view || waiting()) return;
    unfit = answer;
    draw(shown.form);
  }, PAUSE_MS);
}

export const isSameDesign = (one, other) =>
  one?.path === other.path &&
  one.design?.name === other.design?.name &&
  one.design?.twin === other.design?.twin;

function draw(form) {
  if (!form) {
    const advice = "There is no design to show. Add one above, or open the Text tab.";
    return update($("form"), h("p", { class: "quiet" }, advice));
  }
  update(
    $("form"),
    h(
      "div",
      { class: "fields" },
      nameField(form),
      form.fields.map((each) => field(each)),
    ),
    entries(form),
    importer(form),
    clauses(form),
  );
}

const textBox = (properties) =>
  h("input", { type: "text", autocomplete: "off", autocapitalize: "off", ...properties });

// A name takes effect once it is whole, so that it never passes through another design's or entry's.
function whenWhole(apply) {
  const oninput = ({ target }) => {
    target.isPending = true;
    naming = { box: target, apply };
  };
  const onkeydown = ({ key }) => {
    if (key === "Enter") commitName();
  };
  return { oninput, onkeydown, onblur: commitName };
}

function nameField({ name, about }) {
  const handlers = whenWhole((value) => edit("rename", { value }));
  return h(
    "div",
    { class: "field wide" },
    h("label", { for: "name" }, "Name"),
    textBox({ id: "name", value: name, autocapitalize: "sentences", ...handlers }),
    h("small", {}, about),
  );
}

export function commitName() {
  if (!naming?.box.isPending) return;
  naming.box.isPending = false;
  naming.apply(naming.box.value);
}

addEventListener("pagehide", commitName);

// `entry` is the one that it belongs to, if any, and `place` its place among them.
function field(described, entry = null, place = null) {
  const { name, label, about, problem, control, is_required, is_wide } = described;
  const id = `${entry ? `entry-${place}` : "input"}-${encodeURIComponent(name)}`;
  const properties = {
    id,
    "aria-describedby": `${id}-about`,
    "aria-invalid": problem && "true",
    "aria-required": is_required && "true",
  };
  const reasons = new Map(Object.entries((!entry && unfit[name]) || {}));
  const isTitle = entry?.fields[0] === described;
  const set = (values) => {
    if (isTitle) freeze(id);
    edit("set", { name, values, entry: entry?.id, run: control === "box" ? run : null });
  };
  return h(
    "div",
    { id: `${id}-field`, class: is_wide ? "field wide" : "field" },
    h("label", { for: id }, label),
    { box, menu, chips }[control]({ ...described, id, unfit: reasons, isTitle }, properties, set),
    h("small", { id: `${id}-about`, class: problem && "fault" }, prose(problem || about)),
  );
}

// Entries and clauses are known by their headings or their order. After a change to those, nothing
// more can be done until the form has been drawn again.
function freeze(focus) {
  focusWhenDrawn(focus);
  for (const list of $("form").querySelectorAll("fieldset")) list.inert = true;
}

function entries({ entries, entry_kinds }) {
  const add = (name, value) => {
    freeze(`entry-${entries.length}-summary`);
    added = entries.length;
    edit("add entry", { name, value });
  };
  const adder = ({ name, about, titles }) => {
    const properties = { title: about, "aria-label": `Add ${name}` };
    if (!titles)
      return button(
        `+ ${name}`,
        once(() => add(name, "")),
        properties,
      );
    return picker(
      `+ ${name}…`,
      titles.map((title) => option(title)),
      (title) => add(name, title),
      properties,
    );
  };
  const list = [entries.map(entry), h("div", { id: "entry-adders", class: "tools" }, entry_kinds.map(adder))];
  return (
    entry_kinds.length > 0 &&
    h("fieldset", { id: "entries", class: "entries" }, h("legend", {}, "What it carries"), list)
  );
}

function entry(described, place) {
  const { id, fields, is_faulty } = described;
  const drop = () => {
    freeze("design");
    edit("delete", { entry: id });
  };
  const title = `${id.kind} ${id.name}`;
  return h(
    "details",
    { id: `entry-${place}`, open: place === added, "aria-label": title },
    h(
      "summary",
      { id: `entry-${place}-summary`, class: is_faulty && "fault" },
      h("small", {}, id.kind),
      " ",
      h("b", {}, id.name),
    ),
    h(
      "div",
      { class: "fields" },
      fields.map((each) => field(each, described, place)),
    ),
    button("Remove", once(drop), { "aria-label": `Remove ${title}` }),
  );
}

function importer({ names_designs }) {
  const others = names_designs ? savedPaths().filter((path) => path !== view.path) : [];
  const add = (value) => edit("import", { value });
  const label = "Use the designs of another file";
  return (
    others.length > 0 &&
    picker(
      `${label}…`,
      others.map((path) => option(path)),
      add,
      { id: "importer", "aria-label": label },
    )
  );
}

function box({ values, fallback, choices, id, isTitle }, properties, set) {
  const input = textBox({
    ...properties,
    value: values[0] ?? "",
    placeholder: fallback,
    list: choices.length > 0 && `${id}-choices`,
    ...(isTitle ? whenWhole((value) => set([value])) : { oninput: ({ target }) => set([target.value]) }),
  });
  return [
    input,
    h(
      "datalist",
      { id: `${id}-choices` },
      choices.map((each) => option(each)),
    ),
  ];
}

function menu(described, properties, set) {
  const { values, choices, open, fallback, reset } = described;
  const [value = ""] = values;
  const known = ["", ...choices, ...open, reset?.[0]];
  return h(
    "select",
    { ...properties, class: !value && "unset", value, onchange: ({ target }) => set([target.value]) },
    option("", fallback || "choose…"),
    reset && option(...reset),
    !known.includes(value) && option(value),
    options(described, []),
  );
}

function chips(described, properties, set) {
  const { values, label, fallback, id } = described;
  const change = (next) => set((described.values = next)); // A second click may beat the answer.
  const drop = (value) => {
    $(id).focus();
    change(described.values.filter((each) => each !== value));
  };
  const add = (value) => change(described.open.includes(value) ? [value] : [...described.values, value]);
  const chip = (value) =>
    button([value, h("span", {}, "×")], () => drop(value), {
      class: "chip",
      "aria-label": `Remove ${value} from ${label}`,
    });
  const prompt = values.length || !fallback ? "add…" : fallback;
  return h(
    "div",
    { class: "chips" },
    values.map(chip),
    picker(prompt, options(described, values), add, { ...properties, class: "unset" }),
  );
}

function options({ choices, unfit, open }, taken) {
  const offer = (names) =>
    names
      .filter((name) => !taken.includes(name))
      .map((name) => h("option", { value: name, title: unfit.get(name)?.replaceAll("`", "") }, name));
  const group = (label, names) => names.length > 0 && h("optgroup", { label }, offer(names));
  return [
    offer(choices.filter((name) => !unfit.has(name))),
    group(
      "Need other changes",
      choices.filter((name) => unfit.has(name)),
    ),
    group("Let a search choose", open),
  ];
}

function clauses({ clauses, keywords, advice, stats }) {
  const add = (name) => {
    freeze(`clause-${clauses.length}`);
    edit("clause", { index: clauses.length, name, value: "" });
  };
  return h(
    "fieldset",
    { id: "clauses", class: "clauses" },
    h("legend", {}, "Checks and searches"),
    h("p", { class: "quiet" }, prose(advice)),
    clauses.map((each, index) => clause(each, index, keywords)),
    h(
      "div",
      { id: "adders", class: "tools" },
      keywords.map(({ name, label }) => button(`+ ${label}`, () => add(name))),
    ),
    h(
      "datalist",
      { id: "stats" },
      stats.map((stat) => option(stat)),
    ),
  );
}

function clause({ name, value, problem }, index, keywords) {
  const id = `clause-${index}`;
  const { label = name, example } = keywords.find((each) => each.name === name) ?? {};
  const oninput = ({ target }) => edit("clause", { index, name, value: target.value, run });
  const drop = () => {
    freeze("design");
    edit("drop clause", { index });
  };
  return h(
    "div",
    { id: `${id}-field`, class: "clause" },
    h("label", { for: id }, label),
    textBox({ id, value, list: "stats", placeholder: example, "aria-invalid": problem && "true", oninput }),
    button("×", once(drop), { "aria-label": `Remove ${label} ${value}` }),
    problem && h("small", { class: "fault" }, prose(problem)),
  );
}

$("form").addEventListener("focusin", () => (run = Math.random()));

// A box that loses the focus goes back to showing what the text says.
$("form").addEventListener("focusout", ({ target }) => target.type === "text" && !waiting() && move());
