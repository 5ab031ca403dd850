// The panel above the keypad: the question in hand, what has been typed, and any message.

import { fitted, redraw } from "../felt/redraw.js";
import { h } from "../text.js";

let message = null; // stands until the next key or card

export function say(text, tone = "done", detail = "") {
  message = text ? { text, tone, detail } : null;
}

export function drawGuide({ title, entry, help }, notices) {
  // There is room for one message beside a question, and for two otherwise.
  const lines = (title ? [message] : [message, ...notices]).filter(Boolean).slice(0, 2);
  redraw(document.getElementById("guide"), { title, entry, help, lines }, () => [
    title && h("h2", {}, title),
    entry !== undefined && fitted(h("output", {}, entry)),
    lines.map(({ text, tone, detail }) => h("p", { class: `message ${tone}` }, text, detail && h("small", { lang: "en" }, detail))),
    help && lines.length < (title ? 1 : 2) && h("p", { class: "help" }, help),
  ]);
}
