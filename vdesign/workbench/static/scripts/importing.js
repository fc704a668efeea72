// What comes from outside the folder: a .wpn file, a spreadsheet, or pasted lines.

import { $, button, h, notify, option, prose, update } from "./dom.js";
import { atStart, can } from "./drafts.js";
import { openText } from "./library.js";
import { problemItem } from "./problems.js";
import { open } from "./session.js";
import { ask, job } from "./transport.js";

const MOST_SHOWN = 100;

const dialog = $("import-dialog");
let chosen = null; // the file to import, unless text is being pasted
let running = null; // the controller of the import under way

const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.readAsDataURL(blob);
  });

// A .wpn file that is in the folder is opened there, where its imports are.
async function take(file) {
  if (!/\.wpn$/i.test(file.name)) return show(file);
  $("library").close();
  try {
    const { text, path, is_saved } = await ask("upload", { path: file.name, text: await base64(file) });
    if (is_saved) open(path);
    else openText(path, text);
  } catch (error) {
    notify(error.message);
  }
}

function show(file) {
  chosen = file;
  $("library").close();
  $("import-title").textContent = `Import ${file?.name ?? ""}`;
  $("pasting").hidden = Boolean(file);
  update($("imported"));
  if (!dialog.open) dialog.showModal();
  if (file) run();
}

async function run() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const file = chosen ?? new File([$("pasted").value], "imported.txt");
  const progress = (value) => update($("imported"), h("progress", { "aria-label": "Progress", value }));
  progress(0);
  try {
    const options = Object.fromEntries(new FormData($("import-form")));
    const outcome = await job(
      "imported",
      { path: file.name, text: await base64(file), options },
      signal,
      progress,
    );
    if (!signal.aborted) report(file.name.replace(/\.[^.]*$/, ""), outcome);
  } catch (error) {
    if (!signal.aborted) update($("imported"), h("p", { class: "fault" }, prose(error.message)));
  }
}

// Whatever was left out or changed is shown before the designs open.
function report(name, { text, count, problems }) {
  const accept = () => {
    dialog.close();
    openText(name, text);
  };
  if (count && !problems.length) return accept();
  const items = problems
    .slice(0, MOST_SHOWN)
    .map((each) => problemItem(each, each.line && `Row ${each.line}: `));
  update(
    $("imported"),
    count
      ? button(`Open ${count} design${count > 1 ? "s" : ""}`, accept, { class: "primary" })
      : h("p", {}, "No design was found."),
    h(
      "ul",
      { class: "problems" },
      items,
      problems.length > MOST_SHOWN && h("li", {}, `and ${problems.length - MOST_SHOWN} more`),
    ),
  );
}

const kinds = atStart.starters
  .map(({ title }) => title)
  .filter((title) => !["search", "loadout"].includes(title));
update(
  $("import-kind"),
  option("", "—"),
  kinds.map((kind) => option(kind)),
);
update(
  $("import-game"),
  option("", "GURPS"),
  atStart.games.map((game) => option(game)),
);
$("import-game").parentNode.hidden = !can.rules;

$("paste").onclick = () => show(null);
$("import-form").onsubmit = (event) => {
  event.preventDefault();
  run();
};
dialog.onclose = () => running?.abort();

$("upload").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) take(file);
};

const holdsFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  take(event.dataTransfer.files[0]);
});
