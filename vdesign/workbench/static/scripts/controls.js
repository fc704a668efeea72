// The control for each sort of field. `set` takes the field's new values.

import { button, h, option, picker } from "./dom.js";

export function control(field, properties, set) {
  return { box, menu, chips }[field.control](field, properties, set);
}

function box({ values, fallback, choices, id }, properties, set) {
  const input = h("input", {
    ...properties,
    type: "text",
    value: values[0] ?? "",
    placeholder: fallback,
    autocomplete: "off",
    autocapitalize: "off",
    list: choices.length > 0 && `${id}-choices`,
    oninput: (event) => set([event.target.value]),
  });
  return [input, h("datalist", { id: `${id}-choices` }, choices.map((each) => option(each)))];
}

function menu(field, properties, set) {
  const [value = ""] = field.values;
  const known = ["", ...field.choices, ...field.open];
  return h(
    "select",
    { ...properties, class: !value && "unset", value, onchange: (event) => set([event.target.value]) },
    option("", field.fallback || "choose…"),
    !known.includes(value) && option(value),
    options(field, []),
  );
}

function chips(field, properties, set) {
  const { values, label, fallback, id } = field;
  const change = (next) => set((field.values = next)); // A second click may beat the answer.
  const drop = (value) => {
    document.getElementById(id).focus();
    change(field.values.filter((each) => each !== value));
  };
  const add = (value) => change(field.open.includes(value) ? [value] : [...field.values, value]);
  return h(
    "div",
    { class: "chips" },
    values.map((value) =>
      button([value, h("span", {}, "×")], () => drop(value), {
        class: "chip",
        "aria-label": `Remove ${value} from ${label}`,
      }),
    ),
    picker(values.length || !fallback ? "add…" : fallback, options(field, values), add, {
      ...properties,
      class: "unset",
    }),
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
    group("Need other changes", choices.filter((name) => unfit.has(name))),
    group("Let a search choose", open),
  ];
}
