// The real keyboard: which key was pressed, and whether a hand pressed it.
//
// A barcode scanner leaves the factory acting as a keyboard, and its first character looks like any
// other key. So every key is held back for a moment, to see what follows it. Keys that follow one
// another closely form a run, and a run is passed on or turned away as a whole.

const RUN_GAP_MS = 50; // how long a key is held back: too short to feel
const FASTEST_PAIR_MS = 15; // a scanner takes about 10 ms a character
const FASTEST_THREE_MS = 50; // fingers may roll over two keys quickly, but not over three
const SUFFIX_MS = 150; // a wireless scanner's closing Enter can come late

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
// These type nothing. Some keypads send NumLock before and after every key.
const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock"];

/** The keypad's name for a key, "Letter" for any other character, or nothing if it is the browser's. */
function nameOf({ code, key, ctrlKey, altKey, metaKey }) {
  if (ctrlKey || altKey || metaKey) return undefined;
  const digit = /^(Numpad|Digit)(\d)$/.exec(code);
  if (digit?.[1] === "Numpad") return digit[2];
  return BY_CODE[code] ?? BY_CHARACTER[key] ?? digit?.[2] ?? (key.length === 1 ? "Letter" : undefined);
}

const isKeypadKey = ({ name }) => name !== undefined && name !== "Letter";

function isTooFast(run) {
  if (run.length === 1) return false;
  // Many keypads have a 00 or a 000 key.
  if (run.length <= 3 && run.every(({ code }) => code === "Numpad0")) return false;
  if (!run.every(isKeypadKey)) return true;
  if (run.length === 2) return run[1].stamp - run[0].stamp < FASTEST_PAIR_MS;
  return run.slice(2).some(({ stamp }, n) => stamp - run[n].stamp < FASTEST_THREE_MS);
}

const isOnTheKeypad = ({ code }) => code.startsWith("Numpad");

/**
 * Whether a key of the dealer's may be lost with this run. A wireless keypad can deliver several
 * keys at once, and one finger can land on two, though it types no capital.
 */
const mayBeAHand = (run) => run.some(isOnTheKeypad) || (run.length === 2 && !run.some(({ key }) => /^[A-Z]$/.test(key)));

/**
 * Calls `holding()` when a key is held back. Then each key of its run goes to `pressed(name, at)`,
 * or the whole run to `turnedAway(mayBeAHand)`, and `released()` follows.
 */
export function watchKeyboard({ holding, pressed, turnedAway, released }) {
  let run = [];
  let timer;
  let scanEnded = -Infinity;

  function endRun() {
    const keys = run;
    run = [];
    if (keys.length === 0) return;
    if (isTooFast(keys)) scanEnded = keys.at(-1).stamp;
    if (keys[0].stamp - scanEnded < SUFFIX_MS) {
      turnedAway(mayBeAHand(keys));
    } else {
      for (const { name, at } of keys) if (name) pressed(name, at);
    }
    released();
  }

  document.addEventListener("keydown", (event) => {
    if (MODIFIERS.includes(event.key)) return;
    // The event's own time is when the key went down, however busy the page has been since.
    const { code, key, timeStamp: stamp } = event;
    if (stamp - run.at(-1)?.stamp > RUN_GAP_MS) endRun();
    const followsAnother = run.length > 0 || stamp - scanEnded < SUFFIX_MS;
    if (code === "Enter" && event.target.matches("a") && !followsAnother) return;
    const name = nameOf(event);
    // A scanner's Tab would move to the link, which the dealer's next Enter would follow.
    if (name || (followsAnother && code === "Tab")) event.preventDefault();
    if (event.repeat) return;
    run.push({ name, code, key, stamp, at: performance.now() });
    holding();
    clearTimeout(timer);
    timer = setTimeout(endRun, RUN_GAP_MS);
  });
}
