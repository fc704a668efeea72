// The odds against a target, as `vdesign versus` prints them. They follow each edit while unfolded.

import { $, h, option, parsed, prose, update } from "./dom.js";
import { keep, recall } from "./drafts.js";
import { request, view } from "./session.js";
import { ask } from "./transport.js";

const form = $("target-form");
const { dr, armor, range, whole } = form.elements;
const kept = recall(sessionStorage, "target") ?? { dr: null, armor: "normal", range: 0 };
let latest = 0; // the number of the last question

export async function showTarget() {
  const asked = ++latest;
  $("target").hidden = !view?.design;
  if (!$("target").open || $("target").hidden) return;
  if (!form.checkValidity()) return say("DR is a whole number, and neither it nor the range is below 0.");
  const target = {
    dr: dr.value ? dr.valueAsNumber : null,
    armor: armor.value,
    range: range.valueAsNumber || 0,
    is_whole_file: whole.checked,
  };
  keep(sessionStorage, "target", target);
  const { armors, html, refusal } = await ask("odds", { ...request(), target }).catch(({ message }) => ({
    refusal: message,
  }));
  if (asked !== latest) return;
  if (armors) offer([...armors, target.armor], target.armor);
  if (html) return update($("odds"), [...parsed(html).querySelectorAll(".sheet > :not(h2)")]);
  say(refusal ?? (target.dr === null ? "Give the target's DR." : "There is no legal design to fire."));
}

const say = (words) => update($("odds"), h("p", {}, prose(words)));

function offer(names, chosen) {
  update(
    armor,
    [...new Set(names)].map((name) => option(name)),
  );
  armor.value = chosen;
}

offer([kept.armor], kept.armor);
[dr.value, range.value, whole.checked] = [kept.dr ?? "", kept.range || "", kept.is_whole_file];
$("target").ontoggle = form.oninput = showTarget;
form.onsubmit = (event) => event.preventDefault();
