// The camera's live view, and the region in which it reads.

import { cardFace } from "../cards.js";
import { ask } from "../live.js";
import { h, t } from "../text.js";

const FRAME_MS = 150;
const SILENCE_MS = 2500;
const IDLE_MS = 10 * 60_000; // a forgotten page must not keep a table's reader offline
const WHOLE = [0, 0, 1, 1];
const SMALLEST = 0.05;

const WARNINGS = {
  blur: [t("Blurred."), t("Focus the camera on a card, and clean the lens.")],
  dark: [t("Too dark."), t("Add light, so that a moving card stays sharp.")],
  glare: [t("Glare."), t("Tilt the camera, or move or soften the lamp.")],
  small: [t("Too small."), t("Move the camera closer, or set a smaller region.")],
};

const $ = (id) => document.getElementById(id);
const [root, picture] = [$("aiming"), $("picture")];
const canvas = picture.querySelector("canvas");
const edges = [...$("setting").querySelectorAll("input")];

let saved, shown, dragStart, touchedAt;
let watching = Promise.resolve();

async function watch() {
  root.dataset.state = "aiming";
  touchedAt = Date.now();
  while (root.dataset.state === "aiming") {
    if (document.hidden || Date.now() - touchedAt > IDLE_MS) finish();
    else await refresh();
    await new Promise((resume) => setTimeout(resume, FRAME_MS));
  }
  document.body.classList.remove("dead"); // nothing live is shown now, and nothing would clear it
  await show({});
  // If this is lost, the aiming lapses by itself.
  await ask(`${root.dataset.url}/view`, { aiming: false }).catch(() => {});
}

function finish() {
  root.dataset.state = "resting";
}

async function refresh() {
  const silence = setTimeout(() => document.body.classList.add("dead"), SILENCE_MS);
  try {
    await show(await ask(`${root.dataset.url}/view`, { aiming: true }));
    document.body.classList.remove("dead");
  } catch (problem) {
    document.body.classList.toggle("dead", problem.code === "no-answer");
    if (problem.code === "illegal") root.dataset.state = "in-play";
    else if (problem.code !== "no-answer") location.reload();
  } finally {
    clearTimeout(silence);
  }
}

async function show({ jpeg, cards = [], warnings = [], region }) {
  if (jpeg) {
    const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
    const frame = await createImageBitmap(new Blob([bytes]));
    [canvas.width, canvas.height] = [frame.width, frame.height];
    canvas.getContext("2d").drawImage(frame, 0, 0);
    frame.close();
    if (!dragStart && String(region ?? WHOLE) !== String(saved)) adopt(region);
  }
  $("no-picture").hidden = Boolean(jpeg);
  // Redrawing the same words would make a screen reader say them again.
  if (shown === (shown = String([cards, warnings]))) return;
  $("cards").replaceChildren(...(cards.length ? cards.map(cardFace) : [t("Show the camera a card.")]));
  $("warnings").replaceChildren(
    ...warnings.map((word) => h("li", {}, h("strong", {}, WARNINGS[word][0]), " ", WARNINGS[word][1])),
  );
}

function adopt(region) {
  saved = region ?? WHOLE;
  outline(saved);
}

function outline(region) {
  $("region").hidden = String(region) === String(WHOLE);
  ["left", "top", "width", "height"].forEach((edge, n) => {
    $("region").style.setProperty(edge, `${region[n] * 100}%`);
    edges[n].value = Math.round(region[n] * 100);
  });
}

async function save(region) {
  try {
    adopt((await ask(`${root.dataset.url}/region`, { region })).region);
    report(t("Saved."));
  } catch (problem) {
    adopt(saved);
    const outside = t("The region must lie inside the picture.");
    report(problem.code === "malformed" ? outside : problem.message, "error");
  }
}

function report(text, kind = "") {
  Object.assign($("outcome"), { textContent: text, className: kind });
}

function pointAt({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  const parts = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  return parts.map((part) => Math.round(Math.min(Math.max(part, 0), 1) * 100));
}

function dragged(event) {
  const [[x, y], [startX, startY]] = [pointAt(event), dragStart];
  const percents = [Math.min(x, startX), Math.min(y, startY), Math.abs(x - startX), Math.abs(y - startY)];
  return percents.map((percent) => percent / 100);
}

picture.onpointerdown = (event) => {
  picture.setPointerCapture(event.pointerId);
  dragStart = pointAt(event);
  report("");
};
picture.onpointermove = (event) => dragStart && outline(dragged(event));
picture.onpointerup = picture.onpointercancel = (event) => {
  if (!dragStart) return;
  const region = dragged(event);
  dragStart = null;
  if (event.type === "pointerup" && Math.min(region[2], region[3]) >= SMALLEST) save(region);
  else adopt(saved);
};

$("setting").onsubmit = (event) => {
  event.preventDefault();
  save(edges.map((input) => input.value / 100));
};
$("whole").onclick = () => save(null);
$("start").onclick = () => (watching = watching.then(watch));
$("finish").onclick = finish;
document.onpointerdown = document.onkeydown = () => (touchedAt = Date.now());
