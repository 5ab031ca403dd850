// The players' display: the felt from their side, what is happening, and the table's rules.

import { unsigned } from "../calls.js";
import { makeFelt } from "../felt/felt.js";
import { closedUnseen } from "../felt/reading.js";
import { line, redraw } from "../felt/redraw.js";
import { follow } from "../live.js";
import { h, t } from "../text.js";
import { rulesCard } from "./rules.js";

const root = document.getElementById("felt");
const drawFelt = makeFelt(root, results);

function results({ wager, calls, tied }) {
  const waiting = tied && !calls.some((call) => call.wager === "main");
  const stakeFirst = calls.toSorted((a, b) => (b.wager === "main") - (a.wager === "main"));
  return [
    waiting && h("div", { class: "plate asks" }, line("span", wager.decision ? t("WAR") : t("TIE"))),
    stakeFirst.map(result),
  ];
}

function result({ wager, verb, odds, net }) {
  const words = { pay: t("WINS"), take: t("LOSES"), surrender: t("GIVES UP"), push: t("PUSH"), return: t("RETURNED") };
  const moves = verb !== "push" && verb !== "return";
  const figure = net === null ? verb === "pay" && t("%(odds)s TO 1", { odds }) : moves && unsigned(net);
  return h("div", { class: `plate ${verb} ${wager === "main" ? "" : "side"}` },
    wager !== "main" && [line("small", wager === "tie" ? t("TIE WAGER") : t("TIE ON WAR")), " "],
    line("span", words[verb]),
    figure && [" ", line("strong", figure)]);
}

function news({ phase, fault, stale, screen: { prompt } }, closed) {
  if (fault || stale) return t("The table is paused");
  if (closed?.void) return t("The round is void: stakes are returned");
  if (closed) return t("The round is settled");
  const byPrompt = {
    open: t("This table is closed"),
    shuffle: t("The cards are being shuffled"),
    key: t("One moment: the cards are being checked"),
    extra: t("One moment: the cards are being checked"),
    decide: t("Seat %(seat)s: war or surrender?", prompt),
    settle: t("The round is settled"),
  };
  return byPrompt[prompt.do] ?? { betting: t("Place your bets"), dealing: t("No more bets"), war: t("War!") }[phase];
}

function draw(state) {
  const { felt, rules, limits, prompt } = state.screen;
  const closed = closedUnseen(state);
  drawFelt({ felt: closed ?? felt, rules, phase: state.phase, marked: prompt.do === "decide" && prompt.seat });
  redraw(document.getElementById("news"), news(state, closed), (text) => line("strong", text));
  redraw(document.getElementById("rules"), { rules, limits }, rulesCard);
  document.body.classList.toggle("paused", Boolean(state.fault || state.stale));
}

follow(`/api/v1/events?table=${root.dataset.table}`, { state: draw });
