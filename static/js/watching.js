// Follows the running answer of a region that is only read, and then each later round.

import { LiveAnswer } from "./answer.js";
import { showDiagrams } from "./blocks.js";
import { config } from "./config.js";
import { find, pause } from "./dom.js";
import { swap, updateMessage } from "./merge.js";
import { Refusal } from "./refusal.js";
import { requestPage } from "./requests.js";

export class Watcher {
  #region;
  #messages;
  /** @type {LiveAnswer | null} */
  #answer = null;
  #refreshed = Promise.resolve();

  /** @param {Element} region its messages are in a `.messages`, and may have `data-swap` parts round them */
  constructor(region) {
    this.#region = region;
    this.#messages = find(".messages", region);
    this.#follow();
  }

  ended() {
    this.reload();
  }

  roundBegan() {
    this.reload();
  }

  /** @param {Element} [outdated] an answer that no stream can bring up to date */
  reload(outdated) {
    return (this.#refreshed = this.#refreshed.then(() => this.#refresh(outdated)));
  }

  #follow() {
    const article = this.#messages.querySelector("article[data-stream]");
    if (article && article === this.#answer?.article) return;
    this.#answer?.close();
    this.#answer = article instanceof HTMLElement ? new LiveAnswer(article, this) : null;
    if (this.#messages.querySelector(":scope > :last-child [data-state=awaiting]")) {
      this.#lookAgain();
    }
  }

  /** No stream tells that the owner has decided on a call. */
  async #lookAgain() {
    do await pause(config.changesMs);
    while (document.hidden);
    this.reload();
  }

  /**
   * @param {Element} [outdated]
   * @returns {Promise<void>}
   */
  async #refresh(outdated) {
    let html;
    try {
      ({ html } = await requestPage(location.href));
    } catch (error) {
      if (error instanceof Refusal && error.reason !== "connection_lost") return location.reload();
      await pause(config.changesMs);
      return this.#refresh(outdated);
    }
    for (const part of this.#region.querySelectorAll("[data-swap]")) {
      swap(part, find(`#${part.id}`, html));
    }
    this.#merge([...find(`#${this.#region.id} .messages`, html).children], outdated);
    showDiagrams(this.#region);
    this.#follow();
  }

  /**
   * A message that is already there stays, so that selections and open panels do.
   * @param {Element[]} incoming
   * @param {Element} [outdated]
   */
  #merge(incoming, outdated) {
    for (const fresh of incoming) {
      const shown = this.#messages.querySelector(`[data-id="${fresh.getAttribute("data-id")}"]`);
      if (!shown) this.#messages.append(fresh);
      else if (shown === outdated) shown.replaceWith(fresh);
      else updateMessage(shown, fresh);
    }
  }
}
