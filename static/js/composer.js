// The text box and its buttons. Typed text leaves the box only once it is stored.

import { act } from "./actions.js";
import { takeFromAddress } from "./address.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { clearErrors } from "./errors.js";
import { acceptFiles, uploadsSettled } from "./offered-files.js";
import { Refusal } from "./refusal.js";
import { fieldsOf, postQuietly } from "./requests.js";
import { sendQuestion } from "./sending.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */

export class Composer {
  #form = /** @type {HTMLFormElement} */ (find("#composer"));
  #box = /** @type {HTMLTextAreaElement} */ (find("textarea[name=content]"));
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    acceptFiles();
    // Or Back would fill the form as it was then, over the draft as it is now.
    this.#form.autocomplete = "off";
    this.#restoreText();
    this.#box.addEventListener("input", () => this.#reportText());
    tab.addEventListener("sent", () => this.#showText());
    this.#form.addEventListener("submit", (event) => this.#submit(event));
    // What was wrong with a message may be mended by any change to it.
    document.addEventListener("input", () => clearErrors("refused"));
    if (!document.querySelector("form.edit")) focusComposer();
  }

  #restoreText() {
    // On a slow line, the user may have begun to type before this script came.
    const [early, { text }] = [this.#box.value, tab.state];
    const gap = takeFromAddress("q") && text ? "\n\n" : "";
    this.#box.value = early.startsWith(text) ? early : text + gap + early;
    if (early) this.#reportText();
  }

  #reportText() {
    this.#page.keepBranch();
    tab.update({ text: this.#box.value });
  }

  #showText() {
    if (this.#box.value !== tab.state.text) this.#box.value = tab.state.text;
  }

  /** @param {SubmitEvent} event */
  #submit(event) {
    event.preventDefault();
    const url = event.submitter?.getAttribute("formaction");
    if (!url) this.#sendWithFiles(this.#box.value);
    else if (url.endsWith("/stop/")) this.stop(url);
    else act(url, () => this.#askAgain(url));
  }

  /**
   * The effect arrives by the stream, so that a selection survives it.
   * @param {string} url
   */
  stop(url) {
    act(url, async () => {
      await postQuietly(url, this.#fields(""));
      if (!this.#page.isFollowing(url)) await this.#page.refresh();
      if (document.activeElement === document.body) focusComposer(); // its button has gone
    });
  }

  /** @param {string} url that of Retry, Continue, or a decision on a call */
  async #askAgain(url) {
    await this.#page.post(url, this.#fields(""));
    focusComposer();
  }

  /** @param {string} text */
  async #sendWithFiles(text) {
    find("#send").ariaBusy = "true";
    const uploaded = await uploadsSettled();
    find("#send").ariaBusy = null;
    if (uploaded) act("send", () => this.#send(text));
  }

  /** @param {string} text */
  async #send(text) {
    const isSecondEnter = !text && !tab.state.files.length && find("#send").hidden;
    if (isSecondEnter) return;
    if (text.length > config.messageChars * 2) throw new Refusal(config.words.tooLong);
    this.#reportText();
    const fields = this.#fields(text);
    const fileIds = tab.state.files.map(({ id }) => id);
    for (const id of fileIds) fields.append("attachment", id);
    await sendQuestion(this.#page, location.pathname, fields, { text, fileIds });
    focusComposer();
  }

  /** @param {string} content */
  #fields(content) {
    const fields = fieldsOf(this.#form);
    fields.set("content", content);
    return fields;
  }
}

export function focusComposer() {
  // On a phone, the keyboard would cover the answer.
  if (!matchMedia("(pointer: fine)").matches) return;
  find("textarea[name=content]").focus({ preventScroll: true });
}
