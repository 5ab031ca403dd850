// The server writes these pages whole. This draws their cards, and works the print button.

import { cardFace } from "../cards.js";

for (const undrawn of document.querySelectorAll(".undrawn")) {
  undrawn.replaceWith(cardFace(undrawn.dataset.code || null));
}

document.getElementById("print")?.addEventListener("click", () => print());
