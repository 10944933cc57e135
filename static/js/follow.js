// Follows one answer's stream, and resumes from its cursor whatever goes wrong.

import { pause } from "./dom.js";
import { PROTOCOL_VERSION, parseEnvelope } from "./envelope.js";
import { Refusal } from "./refusal.js";
import { StreamError, records } from "./sse.js";

/** @import { Config } from "./config.js" */
/** @import { Envelope } from "./envelope.js" */
/**
 * @typedef {object} Follower
 * @property {string} id
 * @property {string} url
 * @property {number} cursor
 * @property {(envelope: Envelope) => void} apply moves the cursor, or throws and changes nothing
 * @property {() => Promise<void>} reset loads the message afresh
 * @property {(reason: string | null, failures: number) => void} report
 */

const HOPELESS = ["signed_out", "gone", "protocol_changed"];

/**
 * Resolves when the answer has ended or the signal aborts. Rejects with a
 * StreamError when trying again could not help.
 * @param {Follower} follower
 * @param {Config} config
 * @param {AbortSignal} signal
 */
export async function follow(follower, config, signal) {
  let failures = 0;
  let cutOff = false;
  const recover = () => {
    if (failures) follower.report(null, (failures = 0));
  };
  // Any byte shows that the network is back. After a bad record, only a good one counts.
  const onBytes = () => cutOff && recover();

  while (!signal.aborted) {
    let delay = config.limits.backoffMs;
    try {
      for await (const envelope of envelopes(follower, config, signal, onBytes)) {
        if (envelope.kind === "reset") await follower.reset();
        else if (envelope.kind === "poll") delay = envelope.payload.delayMs;
        else follower.apply(envelope);
        recover();
        if (envelope.kind === "end") return;
      }
    } catch (error) {
      if (signal.aborted) return;
      const isOurs = error instanceof StreamError || error instanceof Refusal;
      const reason = isOurs ? error.reason : "connection_lost";
      if (HOPELESS.includes(reason)) throw error;
      cutOff = reason === "connection_lost";
      follower.report(reason, ++failures);
      delay = backoff(failures, config.limits);
    }
    await pause(delay, signal);
  }
}

/**
 * @param {number} failures
 * @param {Config["limits"]} limits
 */
export function backoff(failures, { backoffMs, longestBackoffMs }) {
  return Math.min(backoffMs * 2 ** (failures - 1), longestBackoffMs) * (1 - Math.random() / 4);
}

/**
 * The envelopes of one connection that are due on this page, one per demand.
 * @param {Follower} follower
 * @param {Config} config
 * @param {AbortSignal} signal
 * @param {() => void} onBytes
 * @returns {AsyncGenerator<Envelope>}
 */
async function* envelopes(follower, { limits, heartbeatMs }, signal, onBytes) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  const patience = heartbeatMs * (limits.missedHeartbeats + 0.5);
  let watchdog = setTimeout(hangUp, patience);
  const heard = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(hangUp, patience);
    onBytes();
  };
  signal.addEventListener("abort", hangUp);
  try {
    const body = await connect(follower, connection.signal);
    for await (const record of records(body, limits, heard)) {
      signal.throwIfAborted(); // records that were already read must change nothing
      const envelope = parseEnvelope(record.data, limits);
      if (!isDue(envelope, follower)) continue;
      yield envelope;
      if (envelope.kind !== "patch") return;
    }
    throw new StreamError("connection_lost");
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}

/**
 * @param {Follower} follower
 * @param {AbortSignal} signal
 */
async function connect({ url, cursor }, signal) {
  const response = await fetch(`${url}&protocol=${PROTOCOL_VERSION}&cursor=${cursor}`, {
    signal,
    redirect: "manual",
    cache: "no-store",
  });
  if (response.type === "opaqueredirect") throw new StreamError("signed_out");
  if (response.status === 404) throw new StreamError("gone");
  const isStream = response.headers.get("Content-Type")?.startsWith("text/event-stream");
  if (!response.ok || !isStream || !response.body) throw new StreamError("connection_lost");
  return response.body;
}

/**
 * @param {Envelope} envelope
 * @param {Follower} follower
 */
function isDue({ streamId, kind, after, sequence }, { id, cursor }) {
  if (streamId !== id) return false;
  if (kind === "reset" || kind === "poll") return true;
  if (sequence <= cursor) return false;
  if (after !== cursor) throw new StreamError("sequence_gap");
  return true;
}
