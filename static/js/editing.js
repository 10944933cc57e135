// Editing a question. What is typed belongs to the tab, until it is sent or cancelled.

import { act } from "./actions.js";
import { focusComposer } from "./composer.js";
import { find } from "./dom.js";
import { clearErrors } from "./errors.js";
import { fieldsOf, requestPage } from "./requests.js";
import { sendQuestion } from "./sending.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */

/** @type {WeakMap<Element, Editor>} by their forms */
const editors = new WeakMap();

/**
 * @param {Page} page
 * @param {HTMLElement} question
 */
export async function openEditor(page, question) {
  page.keepBranch();
  if (!question.querySelector("form.edit")) {
    const id = Number(question.dataset.id);
    const { html } = await requestPage(`${location.pathname}?edit=${id}&before=${id + 1}`);
    if (!question.querySelector("form.edit")) {
      find("footer", question).before(find("form.edit", html));
    }
  }
  const form = /** @type {HTMLFormElement} */ (find("form.edit", question));
  const editor = editors.get(form) ?? new Editor(page, question, form);
  editors.set(form, editor);
  return editor;
}

class Editor {
  #page;
  #question;
  #id;
  #form;
  #box;
  #menu;
  #fileBoxes;

  /**
   * @param {Page} page
   * @param {HTMLElement} question
   * @param {HTMLFormElement} form
   */
  constructor(page, question, form) {
    this.#page = page;
    this.#question = question;
    this.#id = question.dataset.id ?? "";
    this.#form = form;
    this.#box = /** @type {HTMLTextAreaElement} */ (find("textarea", form));
    this.#menu = form.querySelector("select");
    this.#fileBoxes = [...find(".files", form).querySelectorAll("input")];
    this.#restore();
    this.#report();
    this.#listen();
  }

  focus() {
    this.#box.focus();
    this.#box.setSelectionRange(this.#box.value.length, this.#box.value.length);
  }

  #listen() {
    this.#form.addEventListener("input", () => this.#report());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      act("edit", () => this.#send());
    });
    this.#form.addEventListener("escape", () => this.#close({ keepsChanges: true }));
    find("[data-cancel]", this.#form).addEventListener("click", (event) => {
      event.preventDefault();
      this.#close({ keepsChanges: false });
    });
    for (const box of this.#fileBoxes) {
      box.nextElementSibling?.addEventListener("click", () => {
        box.click();
        this.#box.focus();
      });
    }
  }

  #restore() {
    const edit = tab.state.edits[this.#id];
    const model = edit?.model ?? tab.state.model;
    for (const option of this.#menu?.options ?? []) option.selected ||= option.value === model;
    if (!edit) return;
    this.#box.value = edit.text;
    for (const box of this.#fileBoxes) box.checked = edit.removed.includes(box.value);
  }

  #report() {
    tab.updateEdit(this.#id, {
      text: this.#box.value,
      removed: this.#fileBoxes.filter((box) => box.checked).map((box) => box.value),
      model: this.#menu?.value ?? "",
      isOpen: true,
    });
  }

  async #send() {
    this.#report();
    const question = { text: this.#box.value, editOf: this.#id };
    await sendQuestion(this.#page, this.#form.action, fieldsOf(this.#form), question);
    focusComposer();
  }

  /** @param {{ keepsChanges: boolean }} options Edit then brings them back */
  #close({ keepsChanges }) {
    const edit = tab.state.edits[this.#id];
    const hasChanges =
      edit.text !== this.#box.defaultValue ||
      edit.removed.length > 0 ||
      edit.model !== tab.state.model;
    tab.updateEdit(this.#id, keepsChanges && hasChanges ? { ...edit, isOpen: false } : null);
    this.#form.remove();
    clearErrors("refused");
    find("[data-edit]", this.#question).focus();
  }
}
