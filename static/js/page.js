// The page as the server renders it. Every change ends by merging a fresh copy in.

import { currentAddress, updateAddress } from "./address.js";
import { mergeChoices } from "./choices.js";
import { find } from "./dom.js";
import { clearErrors } from "./errors.js";
import { merge } from "./merge.js";
import { requestPage } from "./requests.js";
import { Running } from "./running.js";
import { Scroller, hasLater } from "./scroller.js";
import { addSwitches } from "./switches.js";
import { tab } from "./tab.js";

export const REQUEST_ID = "#composer [name=request_id]";

/** Says "shown" after each merge. */
export class Page extends EventTarget {
  scroller = new Scroller(() => this.keepBranch());
  #running = new Running(this);
  #merges = 0;
  /** @type {Set<Promise<unknown>>} the user's own requests, which refreshes give way to */
  #visits = new Set();

  constructor() {
    super();
    this.#running.update();
  }

  /** An idle tab moves on to the newest branch. One that is in use keeps to its own. */
  keepBranch() {
    const { leaf } = find("#facts").dataset;
    if (leaf !== tab.state.branch) tab.pick({ branch: leaf });
  }

  /** @param {string} stopUrl */
  isFollowing(stopUrl) {
    return this.#running.stopUrl === stopUrl;
  }

  /**
   * Takes in what has changed elsewhere. If the page moves on meanwhile, it asks again.
   * @param {{ always?: boolean, outdated?: Element }} [options]
   * @returns {Promise<void>}
   */
  async refresh({ always, outdated } = {}) {
    await Promise.allSettled(this.#visits);
    const merges = this.#merges;
    const { branch } = tab.state;
    const stamp = always || outdated ? "" : find("#thread").dataset.stamp;
    const { status, html } = await requestPage(currentAddress(), {
      headers: stamp ? { "If-None-Match": stamp } : {},
    });
    if (status === 304) return;
    const isOvertaken = this.#visits.size || merges !== this.#merges || branch !== tab.state.branch;
    if (isOvertaken) await this.refresh({ always, outdated });
    else this.#takeIn(html, outdated);
  }

  /** A refresh that may fail, since the next one tries again. */
  refreshQuietly() {
    this.refresh().catch(() => {});
  }

  /**
   * Fetches a copy for the caller to show. No refresh changes the page meanwhile.
   * @param {string | URL} url
   * @param {RequestInit} [options]
   */
  async visit(url, options) {
    const reply = requestPage(url, options);
    this.#visits.add(reply);
    try {
      return (await reply).html;
    } finally {
      this.#visits.delete(reply);
    }
  }

  /** A refresh that the user waits for. */
  async revisit() {
    this.#takeIn(await this.visit(currentAddress()));
  }

  /**
   * Posts a form that asks a model, and shows the end of the page that it leads to.
   * @param {string} url
   * @param {URLSearchParams} body
   * @param {{ isQuestion?: boolean }} [options]
   */
  async post(url, body, { isQuestion } = {}) {
    this.#running.prepare();
    addSwitches(body);
    const { model } = tab.state;
    const html = await this.visit(url, { method: "POST", body }).catch(async (error) => {
      // The model may have gone, and then the menu must show those that have come.
      if (error.reason === "refused") await this.refresh({ always: true }).catch(() => {});
      throw error;
    });
    if (tab.state.model === model) tab.pick({ model: body.get("model") ?? "" });
    if (isQuestion) tab.confirmSent();
    this.#showAsked(html);
  }

  /** @param {Document} html a branch that the user has gone to */
  showBranch(html) {
    tab.pick({ branch: find("#facts", html).dataset.leaf });
    this.show(html);
    updateAddress();
  }

  /**
   * @param {Document} html
   * @param {Element} [outdated]
   */
  show(html, outdated) {
    if (html.documentElement.lang !== document.documentElement.lang) location.reload();
    mergeChoices(html);
    merge(html, outdated);
    if (tab.state.branch || hasLater()) this.keepBranch();
    this.noteMerge();
  }

  noteMerge() {
    this.#merges++;
    this.#running.update();
    this.dispatchEvent(new Event("shown"));
  }

  /**
   * @param {Document} html
   * @param {Element} [outdated]
   */
  #takeIn(html, outdated) {
    if (!find("#facts", html).hasAttribute("data-sent")) return this.show(html, outdated);
    tab.confirmSent();
    clearErrors();
    this.#showAsked(html);
  }

  /** @param {Document} html */
  #showAsked(html) {
    // Only now: after a lost reply, the same id makes a second try harmless.
    find(REQUEST_ID).replaceWith(find(REQUEST_ID, html));
    tab.moveTo(find("#facts", html).dataset.path ?? "");
    this.showBranch(html);
    // A jump would put another call's Allow under the pointer.
    const awaitsDecision = find("#thread > :last-child").querySelector(".outcome button");
    if (!awaitsDecision) this.scroller.jumpToEnd();
  }
}
