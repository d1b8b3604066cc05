// What the server has said: the last seconds, the latest diagnosis, and what is traced.

/** @typedef {import("page/model/data.js").Row} Row */

export const KEPT_SECONDS = 120;
const RETRY_MS = 1000, QUIET_MS = 10000;
const token = new URLSearchParams(location.search).get("token") ?? "";

export const live = {
  /** @type {Row[]} As `percept top --format json` prints them, the oldest first. */
  seconds: [],
  /** @type {{warnings: string[], tables: Record<string, Row[]>} | null} */
  diagnosis: null,
  /** @type {Row} */
  state: { allows_probes: false, traced: [], capture_limit: 0, slower_than_ns: 0 },
  /** @type {Row[]} */
  slowCalls: [],
  /** Empty while it is connected. */
  trouble: "Connecting…",
};

/** @param {string} path @param {Record<string, string>} [parameters] */
export function urlOf(path, parameters) {
  return `${path}?${new URLSearchParams({ ...parameters, token })}`;
}

/** Throws the server's own sentence. @param {"GET" | "POST"} method @param {string} path @param {Record<string, string>} [parameters] */
export async function ask(method, path, parameters) {
  const reply = await fetch(urlOf(path, parameters), { method });
  if (!reply.ok) throw new Error(await reply.text(), { cause: reply.status });
  return reply.json();
}

/** @param {Row} second */
function addSecond(second) {
  live.seconds = [...live.seconds.slice(1 - KEPT_SECONDS), second];
  live.slowCalls = [...live.slowCalls, ...second.slow_calls].slice(-100);
}

/** Connects, and does so again whenever the server goes quiet. @param {() => void} changed */
export function follow(changed) {
  const source = new EventSource(urlOf("events"));
  let quiet = 0;
  const again = async () => {
    source.close();
    clearTimeout(quiet);
    live.trouble = "The server does not answer. Trying again…";
    changed();
    await ask("GET", "state").then(() => (live.trouble = "The server has too many viewers, or was restarted. Trying again…"), (error) => {
      if (error.cause === 401) live.trouble = "The server has a new token. Open the URL that it printed; --token-file keeps one.";
    });
    changed();
    setTimeout(follow, RETRY_MS, changed);
  };
  const on = (/** @type {string} */ name, /** @type {(data: any) => void} */ take) => source.addEventListener(name, (event) => {
    clearTimeout(quiet);
    quiet = setTimeout(again, QUIET_MS);
    take(JSON.parse(event.data));
    changed();
  });
  source.onerror = again;
  source.onopen = async () => {
    // The server sends its past again.
    Object.assign(live, { seconds: [], diagnosis: null, slowCalls: [], trouble: "" });
    live.state = await ask("GET", "state");
    changed();
  };
  on("second", addSecond);
  on("diagnosis", (diagnosis) => (live.diagnosis = diagnosis));
  on("state", (state) => (live.state = state));
}
