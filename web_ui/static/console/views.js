// The steps that the dealer has taken away from the game, as a stack of views.
//
// A view is a function of the table's state. It gives:
//   title, help  what is being asked
//   entry        what has been typed so far
//   keys         key name -> {label, run, tone, careful, single, offline}; see keypad.js
//   sheet        elements to show in place of the felt
//   seat         the seat that it is about
//   points       true if its digits are seats, so that a seat can be touched instead
//
// Nothing that arrives from the server closes a view in which something is being typed: the rest of
// a stake or a PIN would land on other keys. The server refuses the stale result instead.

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
