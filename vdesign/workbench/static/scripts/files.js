// The open file as a whole: whether it is saved, its conflicts with the disk, and its downloads.

import { $, button, fill, h, notify, option, prose, update } from "./dom.js";
import { atStart, can, copyOf, isChanged, unsaved } from "./drafts.js";
import { commitName } from "./form.js";
import * as session from "./session.js";
import { edit, place, view } from "./session.js";
import { job } from "./transport.js";

let choices = {}; // by the id of a conflict, the side that has been taken
let download = null; // the controller of the one under way

export function showFile({ conflicts, unsaved_imports }) {
  showState();
  const imports = Object.keys(unsaved()).filter((each) => unsaved_imports.includes(each));
  const links = imports.map((each) => button(each, () => session.open(each)));
  const fixed = "This file holds the game master's rules. Your other files follow them as they were published.";
  fill(
    $("imports"),
    atStart.enforced.includes(place.path) && h("span", {}, fixed),
    imports.length > 0 && [h("span", {}, "These figures rest on unsaved changes in"), links],
  );
  showConflicts(conflicts);
}

function showState() {
  const isOnDisk = view?.path !== place.path || view.stamps[place.path] !== null;
  const copy = copyOf(place.path);
  const isUnsaved = isChanged(copy) || !isOnDisk || session.waiting() > 0;
  const state = !can.save
    ? "Kept in this browser"
    : isOnDisk || copy.base === null
      ? "Unsaved"
      : "Gone from disk";
  const revert = button("Revert", () => edit("revert"), { title: "Go back to the saved file" });
  update(
    $("path"),
    h("b", {}, place.path),
    h("span", { id: "state", class: isUnsaved && "unsaved" }, isUnsaved ? state : can.save && "Saved"),
    isUnsaved && isOnDisk && revert,
  );
  document.title = `${isUnsaved ? "• " : ""}${place.path} · vdesign workbench`;
}

session.on("text", showState);

// Nothing changes until each conflict has its answer.
function showConflicts(conflicts) {
  choices = Object.fromEntries(conflicts.map(({ id }) => [id, choices[id]]));
  const side = (conflict, name, label) => {
    const choose = () => {
      choices[conflict.id] = name;
      if (Object.values(choices).every(Boolean)) edit("resolve", { picks: choices });
      else showConflicts(conflicts);
    };
    const pressed = { "aria-pressed": String(choices[conflict.id] === name) };
    return h("div", {}, h("pre", {}, conflict[name] || "(nothing)"), button(label, choose, pressed));
  };
  const item = (each) =>
    h(
      "li",
      {},
      h("h3", {}, [each.design, `line ${each.line}`].filter(Boolean).join(", ")),
      side(each, "mine", "Keep mine"),
      side(each, "theirs", "Take the disk's"),
    );
  const advice = "Choose for each place. Until then the sheet shows your text, and it cannot be saved.";
  fill(
    $("conflicts"),
    conflicts.length > 0 && [
      h("h2", {}, "This file has changed on disk too"),
      h("p", { class: "quiet" }, advice),
      h("ul", {}, conflicts.map(item)),
    ],
  );
}

async function save() {
  commitName();
  if (!can.save) return downloadText();
  await session.settled();
  if (copyOf(place.path).base === null && !view?.stamps[place.path]) return askName();
  try {
    await session.save();
    notify("");
  } catch (error) {
    notify(`Nothing was saved. ${error.message}`);
    session.move();
  }
}

function askName() {
  $("save-name").value = place.path;
  update($("save-fault"));
  $("save-dialog").showModal();
  $("save-name").setSelectionRange(place.path.lastIndexOf("/") + 1, place.path.length - ".wpn".length);
}

$("save-form").onsubmit = async (event) => {
  event.preventDefault();
  const path = $("save-name")
    .value.trim()
    .replaceAll("\\", "/")
    .replace(/(?<!\.wpn)$/i, ".wpn");
  try {
    if (path !== place.path && path in unsaved())
      throw new Error(`${path} has unsaved work in this browser.`);
    await session.save(path);
    $("save-dialog").close();
  } catch (error) {
    update($("save-fault"), prose(error.message));
  }
};

$("save").onclick = save;
$("save-as").onclick = askName;
$("save").hidden = $("save-as").hidden = !can.save;

addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  if (place.path && !document.querySelector("dialog[open]")) save();
});

function hand(content, suffix) {
  const name =
    place.path
      .split("/")
      .pop()
      .replace(/\.wpn$/i, "") + suffix;
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function downloadText() {
  await session.settled();
  const question =
    "Your last changes by form are not in the text until the workbench runs again. Download it without them?";
  if (!session.waiting() || confirm(question)) hand(session.text().replaceAll("\n", view.newline), ".wpn");
}

// Options that do nothing for the format are greyed.
function showOptions() {
  const { options } = atStart.formats.find(({ name }) => name === $("format").value);
  for (const name of ["layout", "paper", "metric"])
    $("download-form").elements[name].disabled = !options.includes(name);
}

// A file may hold a long search, so a second press cancels.
$("download-form").onsubmit = async (event) => {
  event.preventDefault();
  if (download) return download.abort();
  const { signal } = (download = new AbortController());
  const options = Object.fromEntries(new FormData(event.target));
  $("render").textContent = "Cancel";
  update($("download-fault"));
  try {
    await session.settled();
    const { content, suffix, warnings } = await job("download", { ...session.request(), options }, signal);
    hand(content, suffix);
    $("download-dialog").close();
    notify(warnings.join(". "));
  } catch (error) {
    if (!signal.aborted) update($("download-fault"), prose(error.message));
  }
  download = null;
  $("render").textContent = "Download";
};

update(
  $("format"),
  atStart.formats.map(({ name, label }) => option(name, label)),
);
update(
  $("layout"),
  atStart.layouts.map((name) => option(name)),
);
$("format").onchange = showOptions;
showOptions();

$("download").onclick = () => {
  update($("download-fault"));
  $("download-dialog").showModal();
};
$("download-dialog").onclose = () => download?.abort();
for (const [id, act] of [
  ["download-text", downloadText],
  ["print", () => print()],
]) {
  $(id).onclick = () => {
    $("download-dialog").close();
    act();
  };
}

$("secrets").parentNode.hidden = !can.secrets;
$("secrets").checked = session.settings.gm;
$("secrets").onchange = ({ target }) => session.configure({ gm: target.checked });

for (const each of document.querySelectorAll("dialog [data-close]"))
  each.onclick = () => each.closest("dialog").close();
