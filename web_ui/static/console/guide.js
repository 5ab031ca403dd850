// The panel above the keypad: the question in hand, what has been typed, and any message.

import { fitted, redraw, roomFor } from "../felt/redraw.js";
import { h, t, translated } from "../text.js";

const root = h("div", { class: "guide" });
document.getElementById("guide").append(roomFor(root));

let message = null; // stands until the next key or card

export function say(text, tone = "done", detail = "") {
  message = text ? { text, tone, detail } : null;
}

function small(english) {
  const text = translated(english);
  return h("small", { lang: text === english && "en" }, text);
}

export function drawGuide({ title, entry, help }, notices, halted) {
  // Notices wait while a question is being asked, and the most urgent two are all that can be read.
  const standing = title ? [] : notices;
  const halt = { text: t("No keys are being taken. Check the screen, then press −."), tone: "alarm" };
  // A halt lasts until the dealer looks, so it mustn't hide the warning that they will need then.
  const lines = halted ? [message, halt, standing[0]].filter(Boolean) : [message, ...standing].filter(Boolean).slice(0, 2);
  redraw(root, { title, entry, help, lines }, () => [
    title && h("h2", {}, title),
    entry !== undefined && fitted(h("output", {}, entry)),
    lines.map(({ text, tone, detail }) => h("p", { class: `message ${tone}` }, text, detail && small(detail))),
    help && !halted && !(title && message) && h("p", { class: "help" }, help),
  ]);
}
