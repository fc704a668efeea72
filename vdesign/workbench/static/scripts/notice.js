// The one banner for what goes wrong outside the design.

import { $ } from "./dom.js";

export function notify(message) {
  $("notice").firstChild.textContent = message;
  $("notice").hidden = !message;
}

$("notice").lastChild.onclick = () => notify("");
