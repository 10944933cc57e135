// Asking the server for pages, and saying in a sentence why that did not work.

import { config } from "./config.js";
import { StreamError } from "./sse.js";

/** @typedef {{ status: number, url: string, html: Document }} Reply */

/** A failure with its sentence for the user, and its reason for a stream. */
export class Refusal extends StreamError {
  /**
   * @param {string} sentence
   * @param {string} [reason]
   */
  constructor(sentence, reason = "connection_lost") {
    super(reason);
    this.message = sentence;
  }
}

/**
 * Rejects with a Refusal unless some reply comes to a user who is signed in.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  const { offline, signedOut } = config.words;
  let response, text;
  try {
    const signal = AbortSignal.timeout(config.limits.requestMs);
    response = await fetch(url, { signal, ...options });
    text = await response.text();
  } catch {
    throw new Refusal(offline);
  }
  if (response.url.includes("/accounts/login/")) throw new Refusal(signedOut, "signed_out");
  return { status: response.status, url: response.url, text };
}

/**
 * Rejects with a Refusal on any error status too.
 * @param {string | URL} address
 * @param {RequestInit} [options]
 * @returns {Promise<Reply>}
 */
export async function requestPage(address, options) {
  const { status, url, text } = await request(address, options);
  const html = new DOMParser().parseFromString(text, "text/html");
  if (status < 400) return { status, url, html };
  const { tooLong, gone, failed } = config.words;
  if (status === 404) throw new Refusal(gone, "gone");
  const said = html.querySelector("#error, .error:not(:empty)")?.textContent;
  throw new Refusal(status === 413 ? tooLong : said || failed);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams(/** @type {any} */ (new FormData(form, submitter)));
}

/**
 * Runs what a user asked for, and shows in `place` why it was refused.
 * @param {() => Promise<unknown>} action
 * @param {Element} place
 */
export async function attempt(action, place) {
  place.textContent = "";
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    place.textContent = error.message;
  }
}
