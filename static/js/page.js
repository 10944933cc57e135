// The page as the server renders it. Every change ends by merging a fresh copy in.

import { LiveAnswer } from "./answer.js";
import { config } from "./config.js";
import { announce, find } from "./dom.js";
import { merge, swap } from "./merge.js";
import { requestPage } from "./requests.js";

/** @import { Reply } from "./requests.js" */
/** @import { Scroller } from "./scroller.js" */

const PAINT_MS = 50;

export class Page {
  #thread = find("#thread");
  #scroller;
  /** @type {LiveAnswer | null} */
  #answer = null;
  #changes = 0; // a refresh that one of the user's own overtakes is out of date
  #busy = 0;
  #hasAsked = false;

  /** @param {Scroller} scroller */
  constructor(scroller) {
    this.#scroller = scroller;
    this.#follow();
  }

  /**
   * Posts a form, and shows the end of the page that it leads to.
   * @param {string} url
   * @param {URLSearchParams} body
   */
  async post(url, body) {
    const { html } = await this.visit(url, { method: "POST", body });
    // Only now: after a lost reply, the same id makes a second try harmless.
    const requestId = "#composer [name=request_id]";
    find(requestId).replaceWith(find(requestId, html));
    this.#hasAsked = true;
    // A jump would put another call's Allow under the pointer.
    if (!this.#thread.lastElementChild?.querySelector(".outcome button"))
      this.#scroller.jumpToEnd();
  }

  /**
   * @param {string} url
   * @param {RequestInit} [options]
   */
  async visit(url, options) {
    this.#busy++;
    const reply = await requestPage(url, options).finally(() => this.#busy--);
    this.#changes++;
    history.replaceState(null, "", reply.url);
    this.#show(reply);
    return reply;
  }

  /**
   * Takes in what has changed elsewhere.
   * @param {{ always?: boolean, outdated?: Element }} [options]
   */
  async refresh({ always, outdated } = {}) {
    const changes = this.#changes;
    const url = new URL(location.href);
    // An idle tab moves on to the newest branch. One that is in use keeps to its own.
    const isTyping = document.querySelector("form.edit, [name=content]:not(:placeholder-shown)");
    const last = this.#thread.lastElementChild?.getAttribute("data-id");
    if (last && (this.#answer || this.#hasAsked || isTyping || url.searchParams.has("at"))) {
      url.searchParams.set("at", last);
    }
    const stamp = always || outdated ? "" : this.#thread.dataset.stamp;
    const reply = await requestPage(url, { headers: stamp ? { "If-None-Match": stamp } : {} });
    if (reply.status === 304 || this.#busy || changes !== this.#changes) return;
    this.#changes++;
    this.#show(reply, outdated);
  }

  /** @param {string} href */
  async loadEarlier(href) {
    const first = find("article", this.#thread);
    const url = new URL(href);
    url.searchParams.set("at", first.dataset.id ?? "");
    url.searchParams.set("before", first.dataset.id ?? "");
    const { html } = await requestPage(url);
    if (first !== this.#thread.firstElementChild) return;
    this.#scroller.keepInPlace(first, () => {
      this.#thread.prepend(...find("#thread", html).children);
      swap(find("#earlier"), find("#earlier", html));
    });
    if (document.activeElement === document.body) find("[data-scroller]").focus();
  }

  /** @param {HTMLElement[]} parts all that the answer came to */
  ended(parts) {
    // Once it is painted, so that reading it forces no layout.
    setTimeout(() => announce(parts.map((part) => part.innerText).join("\n")), PAINT_MS);
    if (find("#error").textContent === config.words.stillAnswering) find("#error").textContent = "";
    this.#follow();
    this.glance();
  }

  /** A refresh that may fail, since the next look tries again. */
  glance() {
    this.refresh().catch(() => {});
  }

  /**
   * @param {Reply} reply
   * @param {Element} [outdated]
   */
  #show({ html }, outdated) {
    if (html.documentElement.lang !== document.documentElement.lang) location.reload();
    merge(html, outdated);
    this.#follow();
  }

  /** Follows the last answer if it is running, and sets the composer to match. */
  #follow() {
    const last = /** @type {HTMLElement} */ (this.#thread.lastElementChild);
    const running = last.dataset.status === "streaming" ? last : undefined;
    if (this.#answer?.article !== running) {
      this.#answer?.close();
      this.#answer = running ? new LiveAnswer(running, this) : null;
    }
    const stop = find("#stop");
    if (!running && document.activeElement === stop) find("textarea[name=content]").focus();
    stop.hidden = !running;
    stop.setAttribute("formaction", last.dataset.stop ?? "");
    find("#send").hidden = Boolean(running);
    find("#composer [name=parent]").setAttribute("value", last.dataset.id ?? "");
  }
}
