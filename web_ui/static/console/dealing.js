// The view that is up while the game goes on. Digits are always seats, and Enter does what is asked.

import { closedUnseen, placesOf } from "../felt/reading.js";
import { t } from "../text.js";
import { floorKey } from "./approval.js";
import { firstUnread, keyCards, keyUnread, mustKeyCards } from "./keying.js";
import { openMenu, openTable } from "./menu.js";
import { asksToCheck, hasRepeat } from "./notices.js";
import { discard, twinKey } from "./repairs.js";
import { act, facts, send, state, thisMoment } from "./table.js";
import { bettingHelp, decisionKeys, wagerKeys } from "./wagers.js";

/** A closed round whose amounts the dealer has still to see. */
export const stillToSettle = () => (state.screen.unsettled ? closedUnseen(state) : null);

/** A dealer who signs in at an open table mustn't deal in the last one's name. */
function mustTakeOver() {
  const { dealer } = state.screen;
  return state.phase === "betting" && dealer !== "" && dealer !== facts.you && !facts.supervisor;
}

export function dealing() {
  const { prompt } = state.screen;
  const takesSeats = prompt.do !== "open" && !stillToSettle();
  return {
    points: true,
    seat: prompt.seat,
    help: help(),
    keys: {
      "*": { label: t("Menu"), single: true, run: openMenu },
      ".": { ...floorKey(), single: true },
      "+": takesSeats && plusKey(),
      ...(takesSeats && wagerKeys()),
      0: hasRepeat(state) && twinKey(),
      Enter: enterKey(),
      ...(prompt.do === "decide" && decisionKeys(prompt.seat)),
    },
  };
}

function plusKey() {
  if (state.screen.prompt.do !== "extra") return null;
  const extra = placesOf(state.screen.felt).find((place) => place.to === "held");
  return { label: t("Card was seen"), run: () => discard(extra) };
}

function enterKey() {
  const { prompt, felt, notices } = state.screen;
  const key = (label, run, about = "") => ({ label, run, tone: "go", careful: `round ${felt.number} ${about}` });
  const [unread, closed] = [firstUnread(), stillToSettle()];
  if (unread) return { label: t("Key unread card"), tone: "go", run: () => keyUnread(unread) };
  if (asksToCheck(state)) return key(t("Felt matches"), () => act("felt-checked", thisMoment()), notices.length);
  if (closed) return key(t("Settled"), () => act("felt-checked", thisMoment()));
  switch (prompt.do) {
    case "open":
      return key(t("Open the table"), openTable);
    case "shuffle":
      return key(t("Shoe is ready"), () => send("shuffle"));
    case "deal":
      return key(t("Deal held cards"), () => send("deal"));
    case "settle":
      return key(t("Next round"), () => send("next"), JSON.stringify(felt.calls));
    case "extra":
      return key(t("Felt is right"), () => send("next"), state.held);
    default:
      if (mustTakeOver()) return key(t("Take over"), () => send("relief"));
      return mustKeyCards() && { ...key(t("Key the cards"), keyCards), begins: true };
  }
}

function help() {
  const { prompt, felt, next_rules: nextRules } = state.screen;
  if (firstUnread()) return t("A card wasn't read. Press Enter, then key its rank.");
  if (asksToCheck(state)) return t("If the felt matches the screen, press Enter. If not, press * to repair.");
  const settling = stillToSettle() ?? (prompt.do === "settle" && felt);
  if (settling && settling.calls.some((call) => call.standing === "changed")) {
    return t("Where you have already settled, settle the difference. Elsewhere, follow the outlined call. Then press Enter.");
  }
  if (stillToSettle()) return t("Settle as shown, then press Enter.");
  switch (prompt.do) {
    case "open":
      return t("Press Enter to open the table.");
    case "bet":
      return t("Key a seat, an amount, then Enter. With no amount the seat plays on outcomes alone.");
    case "shuffle":
      return nextRules ? t("New rules start with this shoe: %(rules)s", { rules: nextRules }) : t("Press Enter when the shoe is ready.");
    case "decide":
      return t("Press + for war, or 0 for surrender. Settle the calls in colour before the war is dealt.");
    case "extra":
      return t("If the felt differs, press * to repair. If not: Enter keeps an unseen card, + discards one that was seen.");
    case "settle":
      return t("Press Enter for the next round. Stakes carry over.");
    default:
      return drawingHelp();
  }
}

function drawingHelp() {
  if (mustTakeOver()) return t("%(name)s has this table. Press Enter to take it over.", { name: state.screen.dealer });
  if (facts.draws) return t("You are the dealer: press the space bar to draw each card. Click these keys, or type them.");
  if (mustKeyCards()) return t("Press Enter to key the cards as you deal them.");
  return state.phase === "betting" ? bettingHelp() : t("No key is needed while you deal.");
}
