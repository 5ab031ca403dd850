// Ways to read a STATE's felt.

export const NO_WAGER = "0.00";

export const upTo = (count) => Array.from({ length: count }, (_, n) => n + 1);

/** The places, each with its `position`: what the command language calls the round's Nth card. */
export const placesOf = (felt) => felt.places.map((place, n) => ({ ...place, position: n + 1 }));

export const drawnTo = (felt, to, seat = null) =>
  felt.places.filter((place) => place.drawn && place.to === to && place.seat === seat);

export const wagerOf = (felt, seat) => felt.seats.find((wager) => wager.seat === seat);

export const callsOf = (felt, seat) => felt.calls.filter((call) => call.seat === seat);

/**
 * The round just closed, if its amounts have had no time on screen: a void closes a round at once,
 * and an extra card hides the amounts until the round is closed.
 */
export function closedUnseen({ phase, screen: { felt, last, open } }) {
  const unseen = last && (last.void || drawnTo(last, "held").length > 0);
  const movedOn = felt.seats.length === 0 || felt.seats.some((wager) => !wager.carried);
  return open && phase === "betting" && unseen && !movedOn ? last : null;
}
