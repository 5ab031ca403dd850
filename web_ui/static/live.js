// The page's link to the server: one event stream in, requests out.

import { settings } from "./text.js";

const SILENCE_MS = 2500; // the server pings every second
const RETRY_MS = 500;

/**
 * Follows an event stream for as long as the page is open. `handlers.state` gets each table's
 * state, and any other handler the events of its name. Meanwhile the body has the class "dead"
 * whenever the server can't be heard.
 */
export function follow(url, handlers) {
  let source, timer;

  function connect() {
    source = new EventSource(url);
    source.onerror = lost;
    for (const name of new Set(["ping", ...Object.keys(handlers)])) {
      source.addEventListener(name === "state" ? "message" : name, (event) => {
        try {
          handlers[name]?.(JSON.parse(event.data));
        } catch (error) {
          lost(); // a page that can't draw what it hears must not look live
          throw error;
        }
        document.body.classList.remove("dead");
        expectNews();
      });
    }
    expectNews();
  }

  function expectNews() {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
  }

  async function lost() {
    const wasRefused = source.readyState === EventSource.CLOSED;
    source.close();
    clearTimeout(timer);
    document.body.classList.add("dead");
    if (wasRefused && (await isSignedOut(url))) location.reload();
    else timer = setTimeout(connect, RETRY_MS);
  }

  connect();
}

async function isSignedOut(url) {
  const asked = fetch(url, { method: "HEAD", signal: AbortSignal.timeout(SILENCE_MS) });
  return (await asked.catch(() => null))?.status === 401;
}

/** What the server refused, or with the code "no-answer", a request whose fate isn't known. */
export class Problem extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/** GETs JSON, or with a body POSTs it. */
export async function ask(url, body, headers = {}) {
  const posting = body && {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", "X-CSRFToken": settings.csrf, ...headers },
  };
  let response, answer;
  try {
    response = await fetch(url, { ...posting, signal: AbortSignal.timeout(4 * SILENCE_MS) });
    answer = await response.json();
  } catch (error) {
    throw new Problem("no-answer", error.message);
  }
  if (!response.ok) throw new Problem(answer.code, answer.detail);
  return answer;
}
