// What the dealer does at a seat: one plate for each wager.

import { callText } from "../calls.js";
import { NO_WAGER } from "../felt/reading.js";
import { line } from "../felt/redraw.js";
import { amount, h, t } from "../text.js";
import { facts } from "./table.js";

const MOST_KINDS_OF_CHIP = 4;
// Only a new call is in colour. After a repair the screen can't know whether one was carried out.
const LOOKS = { done: "called", unchanged: "unchanged", changed: "changed", preview: "unchanged" };

/** The verb stands over its amount, or beside it. The spaces keep "PAY 25" whole for a screen reader. */
function stacked(text) {
  return text.split(" · ").map((part) => {
    const [verb, ...rest] = part.split(" ");
    const words = rest.length > 0 ? [line("span", verb), " ", line("strong", rest.join(" "))] : line("strong", verb);
    return h("div", { class: "call" }, words, " ");
  });
}

export function plates({ wager, calls, tied, atWar, rules }) {
  const [main, side] = [calls.filter((it) => it.wager === "main"), calls.filter((it) => it.wager !== "main")];
  const waiting = tied && main.length === 0;
  // With no stakes keyed, the screen can't know who has a tie wager.
  const mayHaveTieWager = tied && wager.stake === null && wager.tie === NO_WAGER;
  return [
    waiting && h("div", { class: "plate asks" }, line("span", wager.decision ? t("WAR") : t("TIE"))),
    main.map((call) => plate(call, wager)),
    side.map((call) => plate(call, wager)),
    mayHaveTieWager && anyTieWager(rules, atWar),
  ];
}

function anyTieWager(rules, called) {
  const pay = callText({ verb: "pay", odds: rules.tie_pays, net: null });
  return h("div", { class: `plate side ${called ? "called" : "pay"}` }, line("small", t("TIE WAGERS")), " ", stacked(pay));
}

function plate(call, wager) {
  const name = { tie: t("TIE WAGER"), "war-tie": t("TIE ON WAR") }[call.wager];
  // After a war there are two stakes on the felt, and the odds are on one of them.
  const onOneStake = !name && call.verb === "pay" && call.net === null && wager?.decision === "war";
  const changed = call.standing === "changed";
  const classes = ["plate", LOOKS[call.standing] ?? call.verb, name && "side"].filter(Boolean).join(" ");
  return [
    h("div", { class: classes, "data-wager": call.wager },
      name && [line("small", name), " "],
      stacked(callText(call)),
      onOneStake && line("small", t("on one stake")),
      call.standing === "done" && line("small", t("already called")),
      call.standing === "unchanged" && line("small", t("unchanged")),
      call.was && !call.interim && was(call.was),
      call.standing === "new" && chips(call)),
    changed && (call.interim ? bothDifferences(call) : difference(t("DIFFERENCE"), call.difference)),
  ];
}

const firstPart = (call) => callText(call).split(" · ")[0];
const was = (call) => line("small", t("was %(call)s", { call: firstPart(call) }));

/** What changes hands if the old call was carried out. */
function difference(label, net) {
  if (net === null) return h("div", { class: "plate asks" }, line("span", t("CHANGED")));
  const verb = net === NO_WAGER ? "push" : net.startsWith("-") ? "take" : "pay";
  return h("div", { class: `plate side difference ${verb}` },
    line("small", label), " ", stacked(verb === "push" ? t("NOTHING") : callText({ verb, net })));
}

/** After two repairs running, only the dealer knows which call was carried out. */
function bothDifferences(call) {
  const after = (old) => t("after %(call)s", { call: firstPart(old) });
  return [difference(after(call.was), call.difference), difference(after(call.interim), call.interim_difference)];
}

/** The chips for an odd amount. An even-money win is paid by matching the stack, and needs none. */
function chips({ verb, odds, net, returned }) {
  const owed = verb === "surrender" ? returned : verb === "pay" && odds > 1 ? net : null;
  if (owed === null) return null;
  let left = Number(owed.replace(".", ""));
  const stacks = [];
  for (const value of facts.chips) {
    if (left >= value) stacks.push(`${Math.floor(left / value)}×${amount((value / 100).toFixed(2))}`);
    left %= value;
  }
  const helps = left === 0 && stacks.length > 1 && stacks.length <= MOST_KINDS_OF_CHIP;
  return helps && h("div", { class: "chips" }, stacks.map((text) => h("i", {}, text)));
}
