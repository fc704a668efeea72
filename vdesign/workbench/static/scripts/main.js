// Draw every part of the page from each new view.

import "./downloads.js";
import { showDesigns } from "./designs.js";
import { $ } from "./dom.js";
import { showForm } from "./form.js";
import { begin } from "./library.js";
import { showOutcome } from "./outcome.js";
import { showRules } from "./rules.js";
import { found, showSearch } from "./search.js";
import { place, watch } from "./session.js";
import { showText } from "./text.js";
import { foldWorking } from "./working.js";

let shown = {};

// Another design starts at its top, and another file with nothing unfolded.
watch(() => {
  if (shown.path !== place.path) {
    foldWorking();
    for (const pane of [window, $("text"), $("results")]) pane.scrollTo(0, 0);
  }
  if (shown.path !== place.path || shown.design !== place.design) $("form").scrollTo(0, 0);
  shown = { ...place };
});
watch(showText);
watch(showDesigns);
watch(showForm);
watch(showRules);
watch(showSearch);
watch((view) => showOutcome(found() ?? view));

begin();
