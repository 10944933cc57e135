// Follows the branch's last answer while it runs, and sets the composer to match.

import { showRefusal } from "./actions.js";
import { config } from "./config.js";
import { announce, find, pause } from "./dom.js";
import { clearErrors } from "./errors.js";
import { load } from "./requests.js";

/** @import { LiveAnswer } from "./answer.js" */
/** @import { Page } from "./page.js" */

const PAINT_MS = 50;

export class Running {
  #page;
  /** @type {LiveAnswer | null} */
  #answer = null;
  /** @type {typeof LiveAnswer | null} */
  #LiveAnswer = null;
  #runningCount = 0;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    document.addEventListener("input", () => this.prepare(), { once: true });
  }

  get stopUrl() {
    return this.#answer?.article.dataset.stop;
  }

  /** Fetches the code that reads a stream, so that the first word need not wait for it. */
  prepare() {
    this.#loadReader().catch(() => {});
  }

  update() {
    const last = find("#thread > :last-child");
    const facts = find("#facts").dataset;
    // A stream's news is newer than any copy of the page.
    const stopUrl = last.dataset.id === facts.leaf ? last.dataset.stop : facts.stop;
    showButtons(stopUrl);
    find("#composer [name=parent]").setAttribute("value", facts.leaf ?? "");
    if (stopUrl) this.#page.keepBranch();
    this.#noticeEndsElsewhere();

    const article = last.dataset.status === "streaming" ? last : undefined;
    if (this.#answer?.article === article) return;
    // Its last patch has come, or a reset has brought it whole.
    if (!article && this.#answer?.article.id === last.id) noteEnd(last);
    this.#answer?.close();
    this.#answer = null;
    if (article && this.#LiveAnswer) this.#answer = new this.#LiveAnswer(article, this);
    else if (article) this.#updateWhenLoaded();
  }

  ended() {
    this.update();
    this.#page.refreshQuietly();
  }

  roundBegan() {
    this.#page.refreshQuietly();
  }

  /** @param {Element} outdated */
  reload(outdated) {
    return this.#page.refresh({ outdated });
  }

  /** A refusal may have been waiting for an answer in another chat or version. */
  #noticeEndsElsewhere() {
    const count = document.querySelectorAll("#chats .pulse, #elsewhere .pulse").length;
    if (count < this.#runningCount) clearErrors("busy");
    this.#runningCount = count;
  }

  async #updateWhenLoaded() {
    try {
      await this.#loadReader();
    } catch (error) {
      showRefusal(error);
      await pause(config.changesMs);
    }
    this.update();
  }

  async #loadReader() {
    this.#LiveAnswer ??= (await load(() => import("./answer.js"))).LiveAnswer;
  }
}

/** @param {string | undefined} stopUrl */
function showButtons(stopUrl) {
  const stop = find("#stop");
  if (!stopUrl && document.activeElement === stop) find("textarea[name=content]").focus();
  stop.hidden = !stopUrl;
  stop.setAttribute("formaction", stopUrl ?? "");
  find("#send").hidden = Boolean(stopUrl);
}

/** @param {HTMLElement} answer */
function noteEnd(answer) {
  const parts = answer.querySelectorAll(".parts > :not(.reasoning), .note span");
  const said = /** @type {HTMLElement[]} */ ([...parts]);
  // Once it is painted, so that reading it forces no layout.
  setTimeout(() => announce(said.map((part) => part.innerText).join("\n")), PAINT_MS);
  clearErrors("busy");
}
