// Whatever may take a supervisor: its preview, its reason, and a badge and PIN.

import { Problem } from "../live.js";
import { t } from "../text.js";
import { askDigits, choose } from "./asking.js";
import { comparison } from "./comparison.js";
import { say } from "./guide.js";
import { act, facts, preview, send, state } from "./table.js";
import { backToTheGame, open } from "./views.js";

export const floorKey = () => ({
  label: t("Call the floor"),
  async run() {
    await act("call-floor");
    say(t("The floor has been called."));
  },
});

export function askBadgeAndPin(whose, help, then, shown = {}) {
  const keys = { ".": floorKey() };
  askDigits({ title: t("%(whose)s: badge number", { whose }), help, keys, ...shown }, (badge) =>
    askDigits({ title: t("%(whose)s: PIN", { whose }), help, keys, secret: true, ...shown }, (pin) => then({ badge, pin })));
}

/** Calls `then` with what a request needs in order to carry a supervisor's approval. `shown` stays up meanwhile. */
export function approved(then, shown) {
  if (facts.supervisor) return then({});
  const help = t("%(name)s stays signed in. Both names are recorded.", { name: facts.you });
  return askBadgeAndPin(t("Supervisor's approval"), help, (approval) => then({ approval }), shown);
}

/** Reasons are recorded in the words that the dealer saw. */
const REASONS = [
  t("Reader error"),
  t("Dealer error"),
  t("Keying error"),
  t("Card exposed"),
  t("Damaged card"),
  t("Missed wager"),
  t("Player's dispute"),
  t("Power failure"),
  t("Floor ruling"),
];

export function askReason(then) {
  choose(t("What is the reason?"), () => REASONS.map((label) => ({ label, run: () => then(label) })));
}

/**
 * Shows the round before and after `command`, and sends it only if that is still what it does.
 * If its `reason` is known already, the supervisor's PIN is all the confirmation that it takes.
 */
export async function propose(title, command, { careful = true, reason } = {}) {
  const before = state.screen.felt;
  const { after, needs_supervisor: supervised } = await preview(command);

  async function commit(text, terms = {}) {
    // Calling the floor, or a word from the reader, moves the table on without changing the repair.
    const now = await preview(command);
    if (JSON.stringify(now.after) !== JSON.stringify(after)) throw new Problem("stale");
    await send(text, { seq: now.seq, ...terms });
    backToTheGame();
  }

  const shown = { previews: true, sheet: comparison(before, after.felt.number === before.number ? after.felt : after.last) };
  const approve = (why) => approved((terms) => commit(`${command} because ${why}`, terms), shown);
  if (reason && supervised && !facts.supervisor) return approve(reason);
  const supervise = () => (reason ? approve(reason) : askReason(approve));
  // A reason confirms the preview as well as Enter does, and saves the list.
  const reasonKeys = REASONS.map((label, n) => [n + 1, { label, careful: true, begins: true, run: () => approve(label) }]);
  open(() => ({
    title,
    help: supervised && !reason ? t("This takes a supervisor. To go on, key the reason.") : t("Nothing changes until you confirm."),
    ...shown,
    keys: {
      ...(supervised && !reason && Object.fromEntries(reasonKeys)),
      Enter: { label: t("Confirm"), tone: "go", careful, run: supervised ? supervise : () => commit(command) },
      ".": floorKey(),
    },
  }));
}
