// Hand the open file to the browser to save, as it is or rendered.

import { h } from "./dom.js";
import { notify } from "./notice.js";
import { job } from "./server.js";
import { place, request, view } from "./session.js";
import { textOf } from "./storage.js";

function save(content, suffix) {
  const name = place.path.split("/").pop().replace(/\.wpn$/i, "") + suffix;
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

// A file may hold a long search, so a second press cancels.
async function render(button) {
  if (button.running) return button.running.abort();
  const label = button.textContent;
  const { signal } = (button.running = new AbortController());
  button.textContent = `Cancel ${label}`;
  notify("");
  try {
    const { base64, suffix, warnings = [] } = await job(button.dataset.download, request(), signal, () => {});
    save(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)), suffix);
    notify(warnings.join(". "));
  } catch (error) {
    if (!signal.aborted) notify(error.message);
  }
  button.running = null;
  button.textContent = label;
}

for (const button of document.querySelectorAll("[data-download]")) {
  const isText = button.dataset.download === "wpn";
  button.onclick = () => (isText ? save(textOf(place.path) ?? view.text, ".wpn") : render(button));
}
