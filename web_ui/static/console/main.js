// The dealer's console: draws the table and the view on top, and plays the keys.

import { makeFelt } from "../felt/felt.js";
import { Problem } from "../live.js";
import { t } from "../text.js";
import { backKey } from "./asking.js";
import { dealing, stillToSettle } from "./dealing.js";
import { drawGuide, say } from "./guide.js";
import { history, refreshHistory } from "./history.js";
import { listen, press, showKeys } from "./keypad.js";
import { noticesOf, refusalOf } from "./notices.js";
import { plates } from "./plates.js";
import { drawPrompt, drawStatus } from "./prompt.js";
import { play, soundOf, wakeSound } from "./sound.js";
import { drawFromDemoShoe, facts, isDead, state, watch } from "./table.js";
import { backToTheGame, open, topView } from "./views.js";

const [feltRoot, sheet, drawKey] = ["felt", "sheet", "draw"].map((id) => document.getElementById(id));
const drawFelt = makeFelt(feltRoot, plates);
let view = {};

/** These are the same in every view, unless the view says otherwise. */
function commonKeys() {
  return {
    "/": { label: t("Last rounds"), offline: true, run: () => open(history) },
    "-": topView() && backKey(),
    Escape: { label: t("Back"), offline: true, run: backToTheGame },
    Space: facts.draws && { label: t("Draw a card"), run: drawFromDemoShoe },
  };
}

function draw() {
  const { phase, screen } = state;
  const closed = stillToSettle();
  const felt = closed ?? screen.felt;
  view = (topView() ?? dealing)();
  const drawsNow = phase !== "settled" && !closed && screen.open;
  drawFelt({ felt, rules: screen.rules, phase, next: drawsNow ? screen.prompt.next : null, marked: view.seat });
  drawPrompt(state, closed, view.previews);
  drawStatus(state, felt.number);
  drawGuide(state.fault && !view.title ? {} : view, noticesOf(state));
  showKeys({ ...commonKeys(), ...view.keys });
  drawKey?.classList.toggle("idle", screen.prompt.do !== "draw");
  drawSheet([view.sheet ?? []].flat());
  document.body.classList.toggle("faulty", Boolean(state.fault));
  document.body.dataset.seq = state.seq;
}

/** An unchanged sheet is left alone, or a card that came in mid-touch would lose the touch. */
function drawSheet(parts) {
  const same = parts.length === sheet.children.length && parts.every((it, n) => it.isEqualNode(sheet.children[n]));
  if (!same) sheet.replaceChildren(...parts);
  sheet.hidden = parts.length === 0;
}

async function playKey(key) {
  if (isDead() && !key.offline) {
    play("refused");
    return false;
  }
  say(null);
  try {
    await key.run();
    return true;
  } catch (error) {
    if (!(error instanceof Problem)) reportError(error);
    const { text, tone, detail } = refusalOf(error);
    if (error.code === "stale") backToTheGame();
    say(text, tone, detail);
    play("bad");
    return false;
  } finally {
    draw();
  }
}

function refuseKey(why) {
  play("refused");
  if (why !== "hasty") return;
  say(t("Too quick: that key has just changed. Look, then press it again."), "warn");
  draw();
}

wakeSound();
for (const gesture of ["keydown", "pointerup"]) document.addEventListener(gesture, wakeSound);
listen({ play: playKey, refuse: refuseKey });
drawKey?.addEventListener("click", () => press("Space"));
feltRoot.addEventListener("click", ({ target }) => {
  const seat = target.closest("[data-seat]")?.dataset.seat;
  if (seat && view.points) press(seat);
});

watch(async (before) => {
  const sound = before && soundOf(before, state);
  if (sound) {
    say(null); // the game has gone on
    play(sound);
  }
  draw();
  if (await refreshHistory()) draw();
});
