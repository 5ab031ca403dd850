// Cards from the keypad: a whole deal when there is no reader, or one card that wasn't read.

import { placesOf } from "../felt/reading.js";
import { t } from "../text.js";
import { propose } from "./approval.js";
import { askRank, rankKeys } from "./asking.js";
import { asksToCheck } from "./notices.js";
import { placeName } from "./prompt.js";
import { send, state } from "./table.js";
import { backToTheGame, open } from "./views.js";

export const mayKeyCards = () => state.phase !== "settled" && state.screen.prompt.next !== null;
export const mustKeyCards = () => state.reader !== "online" && mayKeyCards();

export function keyCardsIfNeeded() {
  if (mustKeyCards()) keyCards();
}

/** Goes on until the deal is complete. Beside a working reader it takes one card. */
export function keyCards() {
  async function draw(card) {
    await send(`card ${card}`);
    if (!mustKeyCards() || asksToCheck(state)) backToTheGame();
  }
  const readerWas = state.reader;

  backToTheGame();
  open(() => {
    const { felt, prompt } = state.screen;
    // A reader that has come back reads the cards itself, and keying them would count them twice.
    if (!mayKeyCards() || (state.reader === "online" && readerWas !== "online")) {
      return { title: t("There is no card to key"), keys: { Enter: { label: t("Back"), tone: "go", run: backToTheGame } } };
    }
    const title = placeName(prompt.next);
    if (prompt.next.to === "burn") {
      const burn = { label: t("Burn"), tone: "go", run: () => draw("??") };
      return { title, help: t("Press Enter for each burned card."), keys: { Enter: burn } };
    }
    // The keys that decided the tie are ranks now, and one of them may have been pressed twice.
    const justDecided = prompt.next.war && !felt.places.some((place) => place.war && place.drawn);
    return { title, help: t("Key each rank as you deal it."), keys: rankKeys(draw, justDecided) };
  });
}

export const firstUnread = () => placesOf(state.screen.felt).find((place) => place.card === "??");

export function keyUnread(place) {
  const title = t("Unread: %(place)s", { place: placeName(place) });
  askRank(title, place.seat, (card) => propose(title, `replace ${place.position} ${card}`, { careful: false }));
}
