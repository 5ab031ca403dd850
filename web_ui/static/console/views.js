// The steps that the dealer has taken away from the game, as a stack of views.
//
// A view is a function of the table's state. It gives:
//   title, help  what is being asked
//   line         the top line, if the game's own would mislead
//   entry        what has been typed so far
//   keys         key name -> key, as keypad.js describes it
//   sheet        elements to show in place of the felt
//   seat         the seat that it is about
//   points       true if its digits are seats, so that a seat can be touched instead
//   unrecorded   {places, next}: keyed cards that wait for Enter, and where the next one goes
//
// A view gives null once its question no longer stands. It is then closed, and the keypad halts.
// Otherwise nothing that arrives from the server closes a view: the rest of a stake or a PIN would
// land on other keys. The server refuses the stale result instead.

/** Thrown by a key that won't do what was asked. Its message is in the dealer's language. */
export class Refusal extends Error {}

const stack = [];

export function open(view) {
  stack.push(view);
}

export function back() {
  stack.pop();
}

export function backToTheGame() {
  stack.length = 0;
}

export const topView = () => stack.at(-1);
