// Checks a whole envelope before anything on the page is touched.

import { isPatch } from "./patch.js";
import { StreamError } from "./sse.js";

/** @import { Limits } from "./config.js" */
/**
 * @typedef {{ index: number, kind: string, ops: any, facts?: Record<string, string> }} PartPatch
 * @typedef {object} Envelope
 * @property {string} streamId
 * @property {number} after
 * @property {number} sequence
 * @property {"patch" | "end" | "reset" | "poll"} kind
 * @property {Payload} payload
 * @typedef {object} Payload
 * @property {PartPatch[]} parts
 * @property {any} [sources] the edits of their list
 * @property {string} status
 * @property {string | null} reason
 * @property {number} delayMs
 */

export const PROTOCOL_VERSION = 1;

const LONGEST_POLL_MS = 60_000;

/** @type {Map<unknown, (payload: any) => boolean>} */
const PAYLOADS = new Map([
  ["patch", hasParts],
  ["end", (payload) => hasParts(payload) && hasEnding(payload)],
  ["reset", () => true],
  ["poll", ({ delayMs }) => isCount(delayMs) && delayMs <= LONGEST_POLL_MS],
]);

/**
 * @param {string} data
 * @param {Limits} limits
 * @returns {Envelope}
 */
export function parseEnvelope(data, limits) {
  let value;
  try {
    value = JSON.parse(data);
  } catch {
    throw new StreamError("schema_rejected");
  }
  if (isCount(value?.protocolVersion) && value.protocolVersion !== PROTOCOL_VERSION) {
    throw new StreamError("protocol_changed");
  }
  if (!isWithin(value, limits, 1) || !isEnvelope(value)) throw new StreamError("schema_rejected");
  return value;
}

/**
 * @param {unknown} value
 * @param {Limits} limits
 * @param {number} depth
 * @returns {boolean}
 */
function isWithin(value, limits, depth) {
  if (typeof value === "string") return value.length <= limits.stringLength;
  if (typeof value !== "object" || value === null) return true;
  const members = Object.values(value);
  return (
    depth <= limits.depth &&
    members.length <= limits.arrayLength &&
    members.every((member) => isWithin(member, limits, depth + 1))
  );
}

/** @param {any} value */
function isEnvelope(value) {
  return (
    isObject(value) &&
    value.protocolVersion === PROTOCOL_VERSION &&
    typeof value.streamId === "string" &&
    isCount(value.after) &&
    isCount(value.sequence) &&
    value.after <= value.sequence &&
    isObject(value.payload) &&
    PAYLOADS.get(value.kind)?.(value.payload)
  );
}

/** @param {any} payload */
function hasParts({ parts, sources = [] }) {
  return (
    isPatch(sources) &&
    Array.isArray(parts) &&
    parts.every(
      (part, at) =>
        isObject(part) &&
        isCount(part.index) &&
        (at === 0 || part.index > parts[at - 1].index) &&
        /^[a-z-]+$/.test(part.kind) &&
        Object.values(part.facts ?? {}).every((fact) => typeof fact === "string") &&
        isPatch(part.ops),
    )
  );
}

/** @param {any} payload */
function hasEnding({ status, reason }) {
  if (status === "complete") return reason === null;
  return ["stopped", "interrupted"].includes(status) && typeof reason === "string";
}

/** @param {unknown} value */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {any} value */
function isCount(value) {
  return Number.isSafeInteger(value) && value >= 0;
}
