// What the dealer is told to do about a wager: a verb and an amount, or odds if the stake is unknown.

import { amount, t } from "./text.js";

/** An amount without its sign, which the verb carries. */
export const unsigned = (net) => amount(net.replace("-", ""));

/** A known difference, as a call of its own. */
export const differenceCall = ({ difference }) => ({ verb: difference.startsWith("-") ? "take" : "pay", net: difference });

export function callText({ verb, odds, net, returned }) {
  switch (verb) {
    case "pay":
      return net === null ? t("PAY %(odds)s TO 1", { odds }) : t("PAY %(amount)s", { amount: unsigned(net) });
    case "take":
      if (net === null) return odds === 1 ? t("TAKE") : t("TAKE BOTH");
      return t("TAKE %(amount)s", { amount: unsigned(net) });
    case "surrender":
      if (net === null) return t("TAKE HALF");
      return `${t("TAKE %(amount)s", { amount: unsigned(net) })} · ${t("RETURN %(amount)s", { amount: amount(returned) })}`;
    case "push":
      return t("PUSH");
    default:
      return t("RETURN");
  }
}
