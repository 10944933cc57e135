/**
 * What the server tells the page: its limits, from the manifest, and its sentences.
 *
 * @typedef {object} Limits
 * @property {number} recordBytes
 * @property {number} recordChars
 * @property {number} carryBytes
 * @property {number} records
 * @property {number} totalBytes
 * @property {number} depth
 * @property {number} arrayLength
 * @property {number} stringLength
 * @property {number} missedHeartbeats
 * @property {number} backoffMs
 * @property {number} longestBackoffMs
 * @property {number} failures
 * @property {number} requestMs
 * @property {number} uploadMs
 *
 * @typedef {object} Config
 * @property {Limits} limits
 * @property {number} heartbeatMs
 * @property {number} changesMs
 * @property {number} messageChars
 * @property {number} fileBytes
 * @property {number} files
 * @property {Record<string, string>} notes a sentence for each reason
 * @property {Record<string, string>} omissions a sentence for each thing left out
 * @property {Record<string, string>} efforts their labels
 * @property {Record<string, string>} words
 */

import { find } from "./dom.js";

/** @type {Config} */
export const config = JSON.parse(find("#config").textContent ?? "");
