// The runners-up of a search, or its frontier, as `vdesign search` prints them in HTML.

import { $, button, fill, h } from "./dom.js";
import { edit } from "./session.js";

export const keepMember = ({ name, picks }) => edit("keep", { value: name, picks });

export function showRanking(ranking) {
  if (!ranking) return fill($("ranking"));
  const page = h("template");
  page.innerHTML = ranking.html; // The server escapes every name.
  const section = page.content.querySelector("section.search");
  section.querySelector("thead th").after(h("th"));
  section.querySelectorAll("tbody th").forEach((rank, index) => {
    const label = `Keep no. ${index + 1}`;
    rank.after(h("td", {}, button("Keep", () => keepMember(ranking.members[index]), { "aria-label": label })));
  });
  fill($("ranking"), h("div", { class: "sheet" }, [...section.querySelectorAll(".summary, .frontier, .scroll")]));
}
