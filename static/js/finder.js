// Ctrl+K: searches the chats as you type.

import { find, fromTemplate, pause } from "./dom.js";
import { Listbox } from "./listbox.js";
import { Refusal } from "./refusal.js";
import { requestPage } from "./requests.js";

const TYPING_MS = 150;
const RECENT = 10;

export class Finder {
  #dialog = /** @type {HTMLDialogElement} */ (fromTemplate("#finder"));
  #field = /** @type {HTMLInputElement} */ (find("input", this.#dialog));
  #list = new Listbox(this.#field, find("[role=listbox]", this.#dialog));
  #shown = Promise.resolve();

  /** @param {string} typed while this script was on its way */
  constructor(typed) {
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#dialog.onclose = () => this.#dialog.remove();
    this.#dialog.onclick = ({ target }) => {
      if (target === this.#dialog) this.#dialog.close();
    };
    this.#field.oninput = () => (this.#shown = this.#search(this.#field.value));
    this.#field.onkeydown = (event) => this.#press(event);
    this.#field.value = typed;
    this.#shown = this.#search(typed);
  }

  /** @param {KeyboardEvent} event */
  async #press(event) {
    if (event.isComposing || this.#list.steer(event) || event.key !== "Enter") return;
    await this.#shown; // or it would open a match of what was typed before
    this.#list.current?.click();
  }

  /** @param {string} query */
  async #search(query) {
    if (!query.trim()) return this.#show(recentChats(), "");
    const isCurrent = () => this.#field.value === query;
    await pause(TYPING_MS);
    if (!isCurrent()) return;
    try {
      const url = `${this.#dialog.dataset.url}?${new URLSearchParams({ q: query })}`;
      const results = find(".results", (await requestPage(url)).html);
      const hits = /** @type {HTMLElement[]} */ ([...results.querySelectorAll(".hit, .button")]);
      const note = results.querySelector("p:not(:has(a))")?.textContent ?? "";
      if (isCurrent()) this.#show(hits, note);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (isCurrent()) this.#show([], error.message);
    }
  }

  /**
   * @param {HTMLElement[]} links
   * @param {string} note
   */
  #show(links, note) {
    for (const link of links) link.className = "hit";
    this.#list.show(links);
    find("[role=status]", this.#dialog).textContent = note;
  }
}

function recentChats() {
  const links = /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("#chats a[id]")]);
  return links
    .slice(0, RECENT)
    .map(({ href, textContent }) =>
      Object.assign(document.createElement("a"), { href, textContent }),
    );
}
