// The table as the server last told it, and the ways to act on it.

import { Problem, ask, follow } from "../live.js";

export const facts = JSON.parse(document.getElementById("facts").textContent);

const API = `/api/v1/tables/${facts.table}`;
const CONSOLE = `/tables/${facts.table}/console`;
const TRIES = 2;

export let state = null;
let changed;

export const isDead = () => document.body.classList.contains("dead");
export const isLegal = (word) => state.screen.legal.includes(word);

/** Calls `listener(before)` whenever `state` has changed. */
export function watch(listener) {
  changed = listener;
  follow(`/api/v1/events?table=${facts.table}&console`, {
    // The answer to a key may overtake the stream. After a break, whatever comes is the truth.
    state: (next) => (!state || isDead() || next.seq >= state.seq) && become(next),
  });
}

function become(next) {
  const before = state;
  state = next;
  changed(before);
}

/** The server refuses a request if the table has moved on from what the dealer was looking at. */
export const thisRound = () => ({ round: state.screen.felt.number });
export const thisMoment = () => ({ seq: state.seq });

export const send = (command, terms = thisMoment()) => post(`${API}/commands`, { command, ...terms });
export const act = (name, terms = {}) => post(`${CONSOLE}/${name}`, terms);
export const preview = (command) => ask(`${CONSOLE}/preview`, { command });
export const lastRounds = async (limit) => (await ask(`${API}/rounds?limit=${limit}`)).rounds;

/** Not tried twice, since nothing could tell the second try from another card. */
export const drawFromDemoShoe = () => ask(`${CONSOLE}/draw`, {});

async function post(url, body) {
  // randomUUID is missing where the page isn't served over TLS.
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (let tries = 1; ; tries++) {
    try {
      const next = await ask(url, body, headers);
      if (next.seq > state.seq) become(next);
      return;
    } catch (error) {
      if (!(error instanceof Problem && error.code === "no-answer" && tries < TRIES)) throw error;
    }
  }
}
