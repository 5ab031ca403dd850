// What becomes of the keys that follow a refused one.
//
// A dealer keys without looking, so those keys were meant for a screen that never came: with its 9
// refused, 9 2 5 Enter would stake 5 on seat 2. A refusal therefore halts the keypad, in one of two ways.
//
//   firm   No key is taken until the dealer has looked and pressed "-" (or Escape).
//   soft   The refused key was a whole action, such as the second half of a double press. The halt
//          lifts by itself after a pause, or when that key is tried again. If another key comes
//          sooner, the dealer hasn't noticed, and the halt becomes firm.

/** How long it takes to see what the screen says. */
export const GLANCE_MS = 400;
const PAUSE_MS = 1000;

let halt = null;

export const isHalted = () => Boolean(halt?.firm);

export function haltFirmly(at) {
  halt = { firm: true, at };
}

/** `again` is the key that may be tried again. With `only`, no other keys lift the halt. */
export function haltSoftly(at, { again, only } = {}) {
  if (!isHalted()) halt = { firm: false, at, again, only };
}

/** A card has been dealt, so the dealer's hand has left whatever it was keying. */
export function softenHalt() {
  if (isHalted()) halt = { firm: false, at: halt.at };
}

/** What to do with a press: "play" it, "drop" it, or "resume" because it only ended the halt. */
export function admit({ name, at }) {
  if (!halt) return "play";
  const quiet = at - halt.at;
  const paused = quiet >= PAUSE_MS && (halt.only?.includes(name) ?? true);
  const triedAgain = quiet >= GLANCE_MS && name === halt.again;
  if (name === "Escape" || (!halt.firm && (paused || triedAgain))) {
    halt = null;
    return "play";
  }
  if (name !== "-") {
    halt = { ...halt, firm: halt.firm || name !== halt.again, at: Math.max(at, halt.at) };
    return "drop";
  }
  // Hard on the heels of another key, this was meant to erase that one.
  halt = quiet >= GLANCE_MS ? null : { ...halt, firm: true };
  return halt ? "drop" : "resume";
}
