// A seat's stake, its tie wager, and its decision on a tie.

import { NO_WAGER, wagerOf } from "../felt/reading.js";
import { amount, t } from "../text.js";
import { propose } from "./approval.js";
import { AmountTyping, choose, seatKeys, seatName } from "./asking.js";
import { keyCardsIfNeeded } from "./keying.js";
import { isLegal, send, state, thisRound } from "./table.js";
import { back, backToTheGame, open } from "./views.js";

const ROUND_FIGURES = [100, 150, 200, 250, 300, 400, 500, 750];
const MOST_LISTED = 9;

const written = (stake) => stake ?? "?";
const withTie = (command, tie) => (tie === NO_WAGER ? command : `${command} tie ${written(tie)}`);
const bet = (seat, stake, tie) => withTie(`bet ${seat} ${written(stake)}`, tie);

/** Amounts of three figures and more, which would take too many keys to type. */
function usualAmounts() {
  const least = Number(state.screen.limits?.[0] ?? 0);
  const figures = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((scale) => ROUND_FIGURES.map((it) => it * scale));
  return figures.filter((it) => it >= least).slice(0, MOST_LISTED).map(String);
}

function usualKey(typing) {
  const pick = (text) => () => {
    typing.text = text;
    back();
  };
  const choices = () => usualAmounts().map((text) => ({ label: amount(text), run: pick(text) }));
  return { label: t("Large amounts"), run: () => choose(t("Large amounts"), choices, { onFelt: true }) };
}

/** For the round that is open to bets; or with `amending`, or once a card is out, the one in play. */
export function openWager(seat, { amending = false } = {}) {
  const round = state.screen.felt.number + (state.phase === "settled" && !amending ? 1 : 0);
  const typing = new AmountTyping();

  open(() => {
    const { felt } = state.screen;
    const locked = felt.number >= round && state.phase !== "betting";
    const wager = wagerOf(felt, seat);
    const stake = wager?.stake ?? null;
    const tie = wager && felt.number >= round ? wager.tie : NO_WAGER;
    const key = (label, command, tone) => ({
      label,
      tone,
      // A wager closes a settled round, which two stray keys mustn't do.
      careful: felt.number < round && !typing.text,
      async run() {
        if (locked) return propose(t("Amend seat %(seat)s", { seat }), `amend ${command}`);
        await send(command);
        backToTheGame();
      },
    });
    const typed = {
      Enter: typing.value && key(t("Set stake"), bet(seat, typing.value, tie), "go"),
      "+": typing.value && key(t("Set tie wager"), bet(seat, stake, typing.value), "gold"),
    };
    const untyped = {
      Enter: key(wager ? t("Same stake") : t("In, no amount"), bet(seat, stake, tie), "go"),
      "+": tie === NO_WAGER ? key(t("Tie, no amount"), bet(seat, stake, null)) : key(t("No tie wager"), bet(seat, stake, NO_WAGER)),
      0: wager && key(t("Seat leaves"), `leave ${seat}`),
      "*": usualKey(typing),
    };
    return {
      seat,
      title: felt.number < round ? t("Seat %(seat)s, next round", { seat }) : seatName(seat),
      help: locked ? t("Betting is closed, so this amends the round.") : t("Key an amount: Enter makes it the stake, + the tie wager."),
      entry: typing.shown,
      keys: { ...typing.keys(), ...(typing.text ? typed : untyped) },
    };
  });
}

/** The last round's tie wagers again, for the seats that are still playing and have none yet. */
function sameTiesKey() {
  const { felt, last } = state.screen;
  const commands = (last?.seats ?? []).flatMap(({ seat, tie }) => {
    const now = wagerOf(felt, seat);
    return tie !== NO_WAGER && now?.tie === NO_WAGER ? [bet(seat, now.stake, tie)] : [];
  });
  async function run() {
    for (const command of commands) await send(command);
  }
  return commands.length > 0 && { label: t("Same tie wagers"), tone: "gold", single: true, run };
}

/** `decide(command)` is given the war or the surrender. */
function choiceKeys(seat, tie, decide) {
  const careful = `round ${state.screen.felt.number} seat ${seat}`;
  return {
    "+": { label: t("War"), tone: "gold", careful, run: () => decide(withTie(`war ${seat}`, tie)) },
    0: { label: t("Surrender"), tone: "stop", careful, run: () => decide(`surrender ${seat}`) },
  };
}

async function decide(command) {
  await send(command, thisRound()); // a burn drawn at the same instant is no reason to refuse it
  backToTheGame();
  keyCardsIfNeeded();
}

export const decisionKeys = (seat) => choiceKeys(seat, NO_WAGER, decide);

const mayStillChoose = (seat) => isLegal(`war ${seat}`) && isLegal(`surrender ${seat}`);

/** For a seat out of turn, a change of mind, or a war with a new tie wager. */
export function openDecision(seat) {
  const typing = new AmountTyping();
  const amend = (command) => propose(t("Amend seat %(seat)s", { seat }), `amend ${command}`);
  open(() => {
    const takesTie = state.screen.rules.tie_on_war;
    const choices = choiceKeys(seat, typing.value ?? NO_WAGER, mayStillChoose(seat) ? decide : amend);
    const war = { ...choices["+"], careful: false }; // the seat's own key came first
    return {
      seat,
      title: t("Seat %(seat)s: war or surrender?", { seat }),
      help: takesTie ? t("For a tie wager on the war, key its amount before +.") : "",
      entry: takesTie ? typing.shown : undefined,
      keys: { ...(takesTie && typing.keys()), "+": war, ...(!typing.text && { 0: choices[0] }) },
    };
  });
}

function seatKey(seat) {
  const decides = state.phase !== "settled" && mayStillChoose(seat);
  // With a card to spare, a seat that is keyed is a player whom this round has missed.
  const amending = state.screen.prompt.do === "extra";
  // `single`, since the same key may have been the rank of the round's last card.
  return { single: true, run: () => (decides ? openDecision(seat) : openWager(seat, { amending })) };
}

/** The keys by which wagers are reached from the game. */
export function wagerKeys() {
  return { ...seatKeys(state.screen.rules.seats, seatKey), ...(state.phase === "betting" && { "+": sameTiesKey() }) };
}

export const bettingHelp = () => t("To change a wager, key its seat. The first card closes betting.");
