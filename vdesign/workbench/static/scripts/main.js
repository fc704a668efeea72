// Draw every part of the page from each new view.

import "./downloads.js";
import { showDesigns } from "./designs.js";
import { showForm } from "./form.js";
import { begin } from "./library.js";
import { showOutcome } from "./outcome.js";
import { showRules } from "./rules.js";
import { found, showSearch } from "./search.js";
import { watch } from "./session.js";
import { showText } from "./text.js";

watch(showText);
watch(showDesigns);
watch(showForm);
watch(showRules);
watch(showSearch);
watch((view) => showOutcome(found() ?? view));

begin();
