// The text box and its buttons. Typed text leaves the box only once it is stored.

import { Attachments } from "./attachments.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { draftKey, dropDraft, loadDraft, saveDraft } from "./draft.js";
import { Refusal, attempt, fieldsOf, requestPage } from "./requests.js";

/** @import { Page } from "./page.js" */

const CHOICES = [
  "model",
  "instructions",
  "tools",
  "preset",
  "schema",
  "temperature",
  "top_p",
  "reasoning_effort",
];

export class Composer {
  #form = /** @type {HTMLFormElement} */ (find("#composer"));
  #box = /** @type {HTMLTextAreaElement} */ (find("textarea[name=content]"));
  #page;
  #attachments;
  #queue = Promise.resolve();
  /** @type {Set<string>} */
  #pending = new Set();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const { text, files, choices } = loadDraft();
    if (choices.length && !this.#box.value) this.#restore(choices);
    this.#box.value ||= text;
    this.#attachments = new Attachments(files, () => this.#saveDraft());
    // A new chat's setup belongs to the form, but is not inside it.
    document.addEventListener("input", (/** @type {any} */ { target }) => {
      if (target.form === this.#form) this.#saveDraft();
    });
    this.#form.addEventListener("submit", (event) => this.#submit(event));
    if (!document.querySelector("form.edit")) this.#focus();
  }

  /**
   * Actions run in turn, so that a Send waits for the Stop before it.
   * @param {string} name a second press while the first is pending does nothing
   * @param {() => Promise<unknown>} action
   */
  act(name, action) {
    if (this.#pending.has(name)) return;
    this.#pending.add(name);
    const run = () => attempt(action, find("#error")).finally(() => this.#pending.delete(name));
    this.#queue = this.#queue.then(run, run);
  }

  /**
   * @param {string} url
   * @param {URLSearchParams} fields
   */
  async ask(url, fields) {
    await this.#page.post(url, fields);
    this.#focus();
  }

  #focus() {
    // On a phone, the keyboard would cover the answer.
    if (matchMedia("(pointer: fine)").matches) this.#box.focus({ preventScroll: true });
  }

  /** @param {SubmitEvent} event */
  #submit(event) {
    event.preventDefault();
    const url = event.submitter?.getAttribute("formaction");
    if (!url) this.#sendWithFiles(this.#box.value);
    else if (event.submitter?.id === "stop") this.act(url, () => this.#stop(url));
    else this.act(url, () => this.ask(url, this.#fields("")));
  }

  /** @param {string} text */
  async #sendWithFiles(text) {
    find("#send").ariaBusy = "true";
    const uploaded = await this.#attachments.settled();
    find("#send").ariaBusy = null;
    if (uploaded) this.act("send", () => this.#send(text));
  }

  /** @param {string} text */
  async #send(text) {
    if (text.length > config.messageChars * 2) throw new Refusal(config.words.tooLong);
    const [key, files, fields] = [draftKey(), this.#attachments.files, this.#fields(text)];
    for (const { id } of files) fields.append("attachment", id);
    await this.ask(location.pathname, fields);
    dropDraft(key);
    if (this.#box.value.startsWith(text)) this.#box.value = this.#box.value.slice(text.length);
    this.#attachments.forget(files);
    this.#saveDraft();
  }

  /**
   * The effect arrives by the stream, so that a selection survives it.
   * @param {string} url
   */
  #stop(url) {
    const headers = { Accept: "application/json" };
    return requestPage(url, { method: "POST", body: this.#fields(""), headers });
  }

  /** @param {string} content */
  #fields(content) {
    const fields = fieldsOf(this.#form);
    fields.set("content", content);
    return fields;
  }

  #saveDraft() {
    const choices = [...this.#fields("")].filter(([name]) => CHOICES.includes(name));
    saveDraft({ text: this.#box.value, files: this.#attachments.files, choices });
  }

  /** @param {string[][]} choices */
  #restore(choices) {
    for (const field of /** @type {Iterable<any>} */ (this.#form.elements)) {
      const values = choices.filter(([name]) => name === field.name).map(([, value]) => value);
      for (const option of field.options ?? []) option.selected ||= values.includes(option.value);
      if (field.type === "checkbox") field.checked = values.includes(field.value);
      if (["textarea", "number"].includes(field.type) && values.length) field.value = values[0];
    }
  }
}
