// The page as the server renders it. Every change ends by merging a fresh copy in.

import { LiveAnswer } from "./answer.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { StreamError } from "./sse.js";

export class Page {
  #thread = find("#thread");
  /** @type {LiveAnswer | null} */
  #answer = null;

  constructor() {
    this.#followRunningAnswer();
  }

  /**
   * Posts a form. Resolves to a sentence if that did not work, and to null if it did.
   * @param {string} url
   * @param {URLSearchParams} body
   * @returns {Promise<string | null>}
   */
  async post(url, body) {
    try {
      const response = await request(url, { method: "POST", body });
      const fresh = await parse(response);
      if (!response.ok) return refusal(response, fresh);
      this.#merge(fresh, response.url);
      return null;
    } catch (error) {
      return sentenceFor(error);
    }
  }

  /**
   * Posts a form whose effect arrives by the stream, so that a selection survives it.
   * @param {string} url
   * @param {URLSearchParams} body
   * @returns {Promise<string | null>}
   */
  async tell(url, body) {
    try {
      const headers = { Accept: "application/json" };
      const response = await request(url, { method: "POST", body, headers });
      return response.ok ? null : refusal(response, await parse(response));
    } catch (error) {
      return sentenceFor(error);
    }
  }

  /** @param {string} at the id of a message that must stay in view */
  async refresh(at) {
    const asking = this.#answer;
    const response = await request(`${location.pathname}?at=${at}`);
    if (!response.ok) throw new StreamError(response.status === 404 ? "gone" : "connection_lost");
    const fresh = await parse(response);
    if (asking === this.#answer) this.#merge(fresh, location.href);
  }

  ended() {
    const stop = find("#stop");
    if (document.activeElement === stop) find("textarea[name=content]").focus();
    stop.hidden = true;
    find("#send").hidden = false;
  }

  /**
   * @param {Document} fresh
   * @param {string} url
   */
  #merge(fresh, url) {
    const incoming = [...find("#thread", fresh).children];
    this.#answer?.close();
    // Finished messages stay as they are, with their selections and open panels.
    const present = [...this.#thread.children];
    const from = incoming.findIndex((element, at) => !isSame(present[at], element));
    const kept = from < 0 ? incoming.length : from;
    for (const element of present.slice(kept)) element.remove();
    this.#thread.append(...incoming.slice(kept));

    for (const region of document.querySelectorAll("[data-swap]")) {
      region.replaceWith(find(`#${region.id}`, fresh));
    }
    document.title = fresh.title;
    history.replaceState(null, "", url);
    this.#followRunningAnswer();
  }

  #followRunningAnswer() {
    const article = this.#thread.querySelector("article[data-status=streaming]");
    this.#answer = article instanceof HTMLElement ? new LiveAnswer(article, this) : null;
  }
}

/**
 * @param {Element | undefined} old
 * @param {Element} fresh
 */
function isSame(old, fresh) {
  const finished = old?.matches("article:not([data-status=streaming])");
  return finished && old?.id === fresh.id;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function request(url, options) {
  const signal = AbortSignal.timeout(config.limits.requestMs);
  const response = await fetch(url, { ...options, signal });
  if (new URL(response.url).pathname.startsWith("/accounts/")) throw new StreamError("signed_out");
  return response;
}

/** @param {Response} response */
async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * @param {Response} response
 * @param {Document} fresh
 */
function refusal({ status }, fresh) {
  const { tooLong, gone, failed } = config.words;
  const said = fresh.querySelector("#error")?.textContent;
  return { 413: tooLong, 404: gone }[status] ?? (said || failed);
}

/** @param {unknown} error */
function sentenceFor(error) {
  return error instanceof StreamError ? config.words.signedOut : config.words.offline;
}
