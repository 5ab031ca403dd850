// The numeric keypad, real and on screen. Presses are played one at a time, in order.

import { redraw } from "../felt/redraw.js";
import { h, t } from "../text.js";

// A careful key waits until what it does has been on screen this long. So neither a double press
// nor a card that came a moment before can make it do something that the dealer hasn't seen.
const GLANCE_MS = 400;

const NAMES = ["/", "*", "-", "7", "8", "9", "+", "4", "5", "6", "1", "2", "3", "Enter", "0", "."];
const CAPS = { "-": "−", Enter: t("Enter") };
const BY_CODE = {
  NumpadDivide: "/",
  NumpadMultiply: "*",
  NumpadSubtract: "-",
  NumpadAdd: "+",
  NumpadDecimal: ".",
  NumpadComma: ".",
  NumpadEnter: "Enter",
  Space: "Space",
};
// For a laptop. Where its signs are depends on the layout, so these go by character.
const BY_CHARACTER = { "/": "/", "*": "*", "-": "-", "+": "+", "=": "+", ".": ".", ",": ".", Enter: "Enter", Backspace: "-", Escape: "Escape" };

function nameOf({ code, key }) {
  const digit = /^(Numpad|Digit)(\d)$/.exec(code);
  if (digit?.[1] === "Numpad") return digit[2];
  return BY_CODE[code] ?? BY_CHARACTER[key] ?? digit?.[2];
}

const root = document.getElementById("keypad");
const buttons = new Map(NAMES.map((name) => [name, h("button", { "data-key": name, tabindex: -1 })]));
const shown = new Map(); // name -> {key, meaning, since}
const waiting = [];
let listener, latest;

/** `play(key)` runs a key and says whether it worked; `refuse(why)` tells of one that didn't run. */
export function listen(given) {
  listener = given;
  root.append(h("span", { class: "num-lock", "aria-hidden": "true" }, "Num"), ...buttons.values());
  root.addEventListener("click", ({ target }) => {
    const name = target.closest("[data-key]")?.dataset.key;
    if (name) press(name);
  });
  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const followsALink = event.code === "Enter" && event.target.matches("a");
    if (!name || followsALink || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) press(name);
  });
}

/**
 * A key's `careful` is true, or a text that changes whenever the key acts on something else.
 * A `single` key is ready at once, but not for the second half of a double press.
 * An `offline` key needs no server.
 */
export function showKeys(keys) {
  for (const name of new Set([...shown.keys(), ...Object.keys(keys)])) {
    const key = keys[name] || null;
    const meaning = key && `${key.label} ${key.careful}`;
    const before = shown.get(name);
    shown.set(name, { key, meaning, since: before?.meaning === meaning ? before.since : performance.now() });
  }
  for (const [name, button] of buttons) {
    const { label = "", tone = "" } = keys[name] || {};
    if (button.className !== tone) button.className = tone;
    button.disabled = !keys[name];
    redraw(button, label, () => face(name, label));
  }
}

function face(name, label) {
  const cap = h("kbd", {}, CAPS[name] ?? name);
  if (label === "" || label === name) return label ? h("strong", {}, label) : cap;
  if (label.length <= 2) return [cap, h("strong", {}, label)];
  const words = h("span", {}, label);
  words.style.setProperty("--letters", Math.max(...label.split(" ").map((word) => word.length)));
  return [cap, words];
}

export function press(name) {
  const at = performance.now();
  latest = { name, at, doubled: latest?.name === name && at - latest.at < GLANCE_MS };
  waiting.push(latest);
  if (waiting.length === 1) playWaiting();
}

async function playWaiting() {
  root.setAttribute("aria-busy", "true");
  while (waiting.length > 0) {
    const { name, at, doubled } = waiting[0];
    const { key, since } = shown.get(name) ?? {};
    if (!key) listener.refuse("idle");
    else if ((key.careful && at - since < GLANCE_MS) || (key.single && doubled)) listener.refuse("hasty");
    // Keys that follow a refusal were meant for a screen that never came.
    else if (!(await listener.play(key))) waiting.length = 1;
    waiting.shift();
  }
  root.setAttribute("aria-busy", "false");
}
