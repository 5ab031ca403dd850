// This module is the console's side of an overhead camera: what it has to say, and the two answers
// to "the felt differs".

import { NO_WAGER, wagerOf } from "../felt/reading.js";
import { Problem } from "../live.js";
import { t } from "../text.js";
import { floorKey, withApproval } from "./approval.js";
import { comparison } from "./comparison.js";
import { act, previewMatch, state, thisMoment } from "./table.js";
import { backToTheGame, open } from "./views.js";

/**
 * Gives the keys while the felt differs. Enter is pressed from habit, so it only opens the repair's
 * preview. Overruling the camera takes another key.
 */
export function differenceKeys() {
  const { overhead, felt } = state.screen;
  const overrule = () => act("felt-checked", thisMoment());
  return {
    Enter: overhead.has_repair && { label: tieChange() ?? t("Match the felt"), tone: "go", run: proposeMatch },
    "+": { label: t("Screen is right"), careful: `round ${felt.number} differs`, run: overrule },
  };
}

/** Names the repair, if the camera only asks about a tie wager. */
function tieChange() {
  const { overhead, felt } = state.screen;
  const wager = overhead.asks_tie && wagerOf(felt, overhead.asks_tie);
  if (!wager) return null;
  return wager.tie === NO_WAGER ? t("Add the tie wager") : t("Remove the tie wager");
}

export function differenceHelp() {
  const { overhead } = state.screen;
  if (overhead.asks_tie) return t("Look at that tie spot. If the screen is right, press +. If not, press Enter.");
  if (overhead.has_repair) return t("Put the felt right, or press Enter to make the screen match it. If the camera is wrong, press +.");
  return t("Put the felt right, or finish the deal and the camera will offer a repair. If the camera is wrong, press +.");
}

async function proposeMatch() {
  const before = state.screen.felt;
  const { after, needs_supervisor: supervised } = await previewMatch();

  async function commit(terms = {}) {
    // Calling the floor moves the table on without changing the repair.
    const now = await previewMatch();
    if (JSON.stringify(now.after) !== JSON.stringify(after)) throw new Problem("stale");
    await act("match-felt", { seq: now.seq, ...terms });
    backToTheGame();
  }

  const shown = { previews: true, sheet: comparison(before, after.felt) };
  // The view closes by itself if the dealer puts the felt right instead.
  open(() => !state.screen.overhead?.differs ? null : {
    title: tieChange() ?? t("Make the screen match the felt"),
    help: supervised ? t("This takes a supervisor.") : t("Nothing changes until you confirm."),
    ...shown,
    keys: {
      Enter: { label: t("Confirm"), tone: "go", careful: true, run: () => (supervised ? withApproval(commit, shown) : commit()) },
      ".": floorKey(),
    },
  });
}
