// Build elements, and bring those on the page into line with them.

const LIVE = ["value", "checked", "onclick", "oninput", "onchange", "onblur", "onkeydown"];

export const $ = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  element.append(...present(children));
  element.live = {};
  for (const [name, value] of Object.entries(properties)) {
    if (LIVE.includes(name)) element[name] = element.live[name] = value;
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);

// For a button whose second click would act on something else, such as the next design.
export const once = (act) => (event) => event.detail > 1 || act();

export const option = (value, label = value) => h("option", { value }, label);

// A menu that acts when something is picked. Keys open it, where they would pick its first item.
export function picker(label, options, act, properties = {}) {
  const onkeydown = (event) => {
    if (!/^(Arrow.*|Page.*|End|\S)$/.test(event.key) || event.ctrlKey || event.metaKey) return;
    event.target.showPicker?.();
    event.preventDefault();
  };
  const onchange = (event) => act(event.target.value);
  return h("select", { ...properties, value: "", onchange, onkeydown }, option("", label), options);
}

// The compiler's messages put code between backticks.
export const prose = (text) =>
  (text ?? "").split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

// Elements are changed in place, so that focus, the caret and open folds survive.
export function update(parent, ...children) {
  const fresh = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const old = Map.groupBy(parent.childNodes, identity);
  const nodes = fresh.map((node) => merge(old.get(identity(node))?.shift(), node));
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

// Update a section that is hidden while it has nothing in it.
export function fill(section, ...children) {
  update(section, children);
  section.hidden = !section.firstChild;
}

// The banner for what goes wrong outside the design.
export function notify(message) {
  const dismiss = button("Dismiss", () => notify(""));
  fill($("notice"), message && [h("span", {}, prose(message)), dismiss]);
}

// Markup from the compiler, which escapes every name.
export function parsed(html) {
  const template = h("template");
  template.innerHTML = html.slice(Math.max(0, html.indexOf("<body"))); // A head's styles are not wanted.
  return template.content;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const identity = (node) => `${node.nodeName} ${node.id ?? ""}`;

function merge(old, fresh) {
  if (!old) return fresh;
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  update(old, [...fresh.childNodes]);
  // A box with the focus keeps what is typed in it, unless something else has changed its value.
  const isOwn = old.wasTyped || old.live?.value === fresh.live?.value;
  const keepsValue = old === document.activeElement && old.type === "text" && isOwn;
  for (const [name, value] of Object.entries(fresh.live ?? {})) {
    if (name !== "value" || !keepsValue) old[name] = value;
  }
  return Object.assign(old, { live: fresh.live, wasTyped: false });
}

addEventListener("input", ({ target }) => (target.wasTyped = true), { capture: true });
