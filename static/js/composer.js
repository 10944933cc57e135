// The text box and the buttons. Typed text leaves the box only once it is stored.

import { config } from "./config.js";
import { find } from "./dom.js";

/** @import { Page } from "./page.js" */
/** @import { Scroller } from "./scroller.js" */

// Safari ends a composition before the Enter that confirmed it, and marks it so.
const IME_KEY_CODE = 229;

export class Composer {
  #form = /** @type {HTMLFormElement} */ (find("#composer"));
  #box = /** @type {HTMLTextAreaElement} */ (find("textarea[name=content]"));
  #page;
  #scroller;
  #queue = Promise.resolve();
  /** @type {Set<string>} */
  #pending = new Set();

  /**
   * @param {Page} page
   * @param {Scroller} scroller
   */
  constructor(page, scroller) {
    this.#page = page;
    this.#scroller = scroller;
    this.#box.value ||= sessionStorage.getItem(this.#draftKey) ?? "";
    this.#box.addEventListener("input", () => this.#saveDraft());
    this.#box.addEventListener("keydown", (event) => this.#sendOnEnter(event));
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#box.value;
      this.#act("send", () => this.#send(text));
    });
    find("#actions").addEventListener("submit", (event) => {
      event.preventDefault();
      const { id, formAction } = /** @type {HTMLButtonElement} */ (event.submitter);
      this.#act(formAction, () => (id === "stop" ? this.#stop(formAction) : this.#retry(formAction)));
    });
  }

  /** @param {KeyboardEvent} event */
  #sendOnEnter(event) {
    const composing = event.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== "Enter" || event.shiftKey || composing) return;
    event.preventDefault();
    this.#form.requestSubmit();
  }

  /**
   * Actions run in turn, so that a Send waits for the Stop before it.
   * @param {string} name a second press while the first is pending does nothing
   * @param {() => Promise<string | null>} action
   */
  #act(name, action) {
    if (this.#pending.has(name)) return;
    this.#pending.add(name);
    this.#queue = this.#queue.then(async () => {
      find("#error").textContent = "";
      find("#error").textContent = await action().finally(() => this.#pending.delete(name));
    });
  }

  /** @param {string} text */
  async #send(text) {
    if (text.length > config.messageChars * 2) return config.words.tooLong;
    const draftKey = this.#draftKey;
    const error = await this.#page.post(location.pathname, this.#fields(text));
    if (error) return error;
    sessionStorage.removeItem(draftKey);
    if (this.#box.value.startsWith(text)) this.#box.value = this.#box.value.slice(text.length);
    this.#saveDraft();
    this.#showNewAnswer();
    return null;
  }

  /** @param {string} url */
  #stop(url) {
    return this.#page.tell(url, this.#fields(""));
  }

  /** @param {string} url */
  async #retry(url) {
    const error = await this.#page.post(url, this.#fields(""));
    if (!error) this.#showNewAnswer();
    return error;
  }

  #showNewAnswer() {
    this.#scroller.jumpToEnd();
    this.#box.focus();
  }

  /** @param {string} content */
  #fields(content) {
    const fields = new URLSearchParams(/** @type {any} */ (new FormData(this.#form)));
    fields.set("content", content);
    return fields;
  }

  get #draftKey() {
    return `holdfast:draft:${this.#form.dataset.user}:${location.pathname}`;
  }

  #saveDraft() {
    try {
      sessionStorage.setItem(this.#draftKey, this.#box.value);
    } catch {
      sessionStorage.removeItem(this.#draftKey); // past the quota: keep no stale copy
    }
  }
}
