// The floor: every table from one event stream, with those that need someone first.

import { isUrgent, mostPressingFirst } from "../alerts/kinds.js";
import { AlertList } from "../alerts/list.js";
import { follow } from "../live.js";
import { t } from "../text.js";
import { allowChime, chime } from "./chime.js";
import { need, stillness } from "./condition.js";
import { fit } from "./fit.js";
import { arrange, groupBy } from "./parts.js";
import { Tile, houseResult } from "./tile.js";

const byId = (id) => document.getElementById(id);
const floor = JSON.parse(byId("floor").textContent);
const NOTHING_YET = { rounds: 0, unknown_stakes: 0, pace: null, house: "0.00" };
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const title = document.title;

const [states, days, tiles, views] = [new Map(), new Map(), new Map(), new Map()];
const closerAlerts = new AlertList(byId("closer-alerts"), floor.acknowledges);
let alerts = null; // by table, once they have been heard
let now = floor.now_ms; // the server's time: this device's may be wrong
let closer = null; // the table that was last looked at more closely
let small = { small: true, full: false }[new URLSearchParams(location.search).get("tiles")] ?? null;
let overviewIsDue = false;

function show(id) {
  const state = states.get(id);
  if (!state) return;
  const view = { state, alerts: alerts?.get(id) ?? [], still: stillness(state, now) };
  view.today = days.get(id)?.until_ms > now ? days.get(id) : NOTHING_YET;
  view.need = need(state, view.alerts, view.still);

  const was = views.get(id);
  if (was && ["state", "today", "need"].every((it) => was[it] === view[it]) && same(was.alerts, view.alerts) && same(was.still, view.still)) return;
  views.set(id, view);
  if (!tiles.has(id)) tiles.set(id, new Tile(id, floor, () => lookCloser(id)));
  tiles.get(id).show(view);
  if (byId("closer").open && closer.id === id) showCloser();
  if (was && was.need !== "urgent" && view.need === "urgent" && view.alerts.length === 0) ring();
  overviewSoon();
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const showAll = () => [...states.keys()].forEach(show);

/** Once for a burst of events, such as the hundred with which a large floor starts. */
function overviewSoon() {
  if (overviewIsDue) return;
  overviewIsDue = true;
  setTimeout(() => {
    overviewIsDue = false;
    showOverview();
    showInOrder();
  });
}

function showInOrder() {
  const place = ({ need, state }) => (need === "urgent" ? 0 : need ? 1 : state.screen.open ? 2 : 3);
  const ids = [...views.keys()].sort((a, b) => place(views.get(a)) - place(views.get(b)) || naturally(a, b));
  arrange(byId("tiles"), ids.map((id) => tiles.get(id).element));
  byId("no-tables").hidden = ids.length > 0;
  byId("compact").hidden = ids.length < 2;
  if (closer && !views.has(closer.id)) byId("closer").close();
  refit();
}

function refit() {
  byId("compact").ariaPressed = fit(byId("tiles"), views.size, small);
}

function showOverview() {
  const all = [...views.values()];
  const needy = all.filter((view) => view.need);
  // An alert may be about a table that has no tile, such as one whose first record was refused.
  const count = needy.length + [...(alerts?.keys() ?? [])].filter((id) => !views.has(id)).length;
  const calm = all.length > 0 ? `✓ ${t("Nobody is needed")}` : t("Floor");
  const verdict = count === 0 ? calm : count === 1 ? t("1 table needs someone") : t("%(count)s tables need someone", { count });
  if (byId("verdict").textContent !== verdict) byId("verdict").textContent = verdict;
  const isPressing = needy.some((view) => view.need === "urgent") || [...(alerts?.values() ?? [])].some(([first]) => isUrgent(first.kind));
  byId("verdict").parentElement.dataset.need = isPressing ? "urgent" : count ? "routine" : "none";
  document.title = count ? `(${count}) ${title}` : title;
  byId("in-play").textContent = t("In play: %(playing)s of %(tables)s", { playing: all.filter((view) => !view.still).length, tables: all.length });
  byId("house").replaceChildren(`${t("House today")} `, houseResult(together(all.map((view) => view.today))));
}

/** Adds up the tiles' results, in whole hundredths. */
function together(todays) {
  const known = todays.filter((today) => today.house !== null);
  const sum = known.reduce((sum, today) => sum + BigInt(today.house.replace(".", "")), 0n);
  const digits = String(sum < 0 ? -sum : sum).padStart(3, "0");
  const unknown_stakes = todays.reduce((count, today) => count + today.unknown_stakes, 0);
  const house = `${sum < 0 ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
  return { house: sum === 0n && unknown_stakes > 0 ? null : house, unknown_stakes };
}

function lookCloser(id) {
  closer = { id, tile: new Tile(id, floor) };
  byId("closer-tile").replaceChildren(closer.tile.element);
  showCloser();
  // A modal dialog would lie above the banner that says the server is lost, and look live.
  byId("closer").show();
}

function showCloser() {
  const view = views.get(closer.id);
  closer.tile.show(view);
  closerAlerts.show(view.alerts);
}

function ring() {
  if (byId("chime").ariaPressed === "true") chime();
}

function hearAlerts(open) {
  const isNew = ({ table, chain, kind, seq }) => !alerts.get(table)?.some((it) => it.chain === chain && it.kind === kind && it.seq >= seq);
  if (alerts && open.some((alert) => isUrgent(alert.kind) && isNew(alert))) ring();
  alerts = groupBy(mostPressingFirst(open), "table");
  showAll();
  overviewSoon();
}

byId("compact").onclick = () => {
  small = byId("compact").ariaPressed !== "true";
  history.replaceState(null, "", `?tiles=${small ? "small" : "full"}`);
  refit();
};
byId("chime").onclick = () => {
  byId("chime").ariaPressed = byId("chime").ariaPressed !== "true";
  allowChime();
  ring();
};
byId("closer").addEventListener("click", ({ target }) => target === byId("closer") && target.close());
addEventListener("keydown", ({ key }) => key === "Escape" && byId("closer").close());
addEventListener("resize", refit);

/** A server that comes back tells everything again, and may have other tables than before. */
function forgetIfBack() {
  if (document.body.classList.contains("dead")) for (const known of [states, days, views]) known.clear();
}

follow("/floor/events", {
  state(state) {
    forgetIfBack();
    states.set(state.table, state);
    show(state.table);
  },
  today(today) {
    days.set(today.table, today);
    show(today.table);
  },
  alerts(open) {
    forgetIfBack();
    hearAlerts(open);
  },
  ping({ time_ms }) {
    now = time_ms;
    showAll();
  },
});
