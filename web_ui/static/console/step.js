// Which of several things the dealer has to deal with first. The prompt and the keys both follow it.

import { asksToCheck } from "./notices.js";
import { facts } from "./table.js";

/** A closed round with something left to do. It gives way only to a check of later cards. */
export function closedRound(state) {
  const checksLaterCards = asksToCheck(state) && state.phase !== "betting";
  return state.screen.unsettled && !checksLaterCards ? state.screen.last : null;
}

/**
 * check    The felt has to be checked against the screen.
 * ask      The dealer has to say what they had already settled.
 * confirm  Settle what is in colour, and say so with Enter.
 * play     Whatever the engine's prompt says.
 */
export function stepOf(state) {
  const { felt, confirm } = state.screen;
  const closed = closedRound(state);
  if (asksToCheck(state)) return "check";
  if ((closed ?? felt).asked.length > 0) return "ask";
  return closed || confirm ? "confirm" : "play";
}

/** Nobody should deal in another's name, or in none. In a demonstration nobody signs in. */
export function mustTakeOver({ phase, screen: { open, dealer } }) {
  return facts.signsIn && open && phase === "betting" && dealer !== facts.you;
}
