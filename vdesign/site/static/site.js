// What a published site adds to the workbench: the way back, offline use, and links that hold a design.

import { $, button, h, notify } from "./dom.js";
import { openText } from "./library.js";
import "./main.js";
import { place, settled, text } from "./session.js";

const MOST_BYTES = 1_000_000; // of a link's text, once it is unpacked

navigator.serviceWorker?.register("../service-worker.js").catch(() => {});

const share = h(
  "dialog",
  { id: "share-dialog", class: "narrow", "aria-labelledby": "share-title" },
  h("div", { class: "heading" }, h("h2", { id: "share-title" }, "Send to your game master"), button("Close", () => share.close())),
  h("p", {}, "This link holds the whole file, as it is now. Nothing is uploaded."),
  h("textarea", { id: "link", rows: 4, readonly: true, "aria-label": "Link" }),
  h("p", { id: "copied", role: "status" }),
);
document.body.append(share);
const commands = document.querySelector(".commands");
commands.prepend(h("a", { href: "../index.html" }, "Catalog"), h("a", { href: "../rules.html" }, "House rules"));
commands.append(button("Share…", showLink));

async function showLink() {
  await settled();
  const packed = new Blob([text()]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const code = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const design = code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const address = new URL(`#${new URLSearchParams({ file: place.path, design })}`, location).href;
  $("link").value = address;
  share.showModal();
  $("link").select();
  const copying = navigator.clipboard?.writeText(address) ?? Promise.reject();
  $("copied").textContent = await copying.then(() => "It has been copied.", () => "Copy it from here.");
}

async function unpacked(design) {
  const code = atob(design.replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const bounded = (chunk, stream) => ((size += chunk.length) > MOST_BYTES ? stream.error() : stream.enqueue(chunk));
  const bytes = new Blob([Uint8Array.from(code, (each) => each.charCodeAt(0))]).stream();
  const plain = bytes.pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TransformStream({ transform: bounded }));
  return new Response(plain).text();
}

// A link's text becomes a new draft, in the folder that its imports start from. It replaces nothing.
async function openLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  if (!link.has("design")) return;
  history.replaceState(null, "", location.pathname);
  const path = link.get("file") ?? "";
  const isPlain = /^([^./\\][^/\\]*\/)*[^./\\][^/\\]*\.wpn$/i.test(path) && path.length < 200;
  try {
    openText(isPlain ? path : "shared.wpn", await unpacked(link.get("design")));
  } catch {
    notify("This link is damaged, or too large. It may have been cut short: ask for the .wpn file.");
  }
}

addEventListener("hashchange", openLink);
await openLink();
