// The tabs over the editors.

import { $ } from "./dom.js";
import { keep, recall } from "./storage.js";

const tabs = [...document.querySelectorAll("[role=tab]")];

export function showTab(name) {
  for (const tab of tabs) {
    const panel = $(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.ariaSelected = !panel.hidden;
    tab.tabIndex = panel.hidden ? -1 : 0;
  }
  keep("tab", name);
}

tabs.forEach((tab, place) => {
  tab.onclick = () => showTab(tab.getAttribute("aria-controls"));
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((place + step) % tabs.length);
    next?.focus();
    next?.click();
  };
});

showTab(recall("tab") ?? "form");
