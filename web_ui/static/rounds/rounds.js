// The server writes these pages whole. This draws their cards, and adds two conveniences.

import { cardFace } from "../cards.js";

for (const undrawn of document.querySelectorAll(".undrawn")) {
  undrawn.replaceWith(cardFace(undrawn.dataset.code || null));
}

document.querySelector(".nearest")?.scrollIntoView({ block: "center" });
document.getElementById("print")?.addEventListener("click", () => print());
