// Searching among the models. The menu that it opens from still holds the choice.

import { find, fromTemplate } from "./dom.js";

export class Picker {
  #dialog = /** @type {HTMLDialogElement} */ (fromTemplate("#picker"));
  #box = /** @type {HTMLInputElement} */ (find("input", this.#dialog));
  #list = find("[role=listbox]", this.#dialog);
  /** @type {HTMLElement[]} */
  #rows = [];
  #active = 0;
  #home;
  #options;

  /**
   * @param {HTMLSelectElement} menu
   * @param {string} query what has been typed at the menu
   */
  constructor(menu, query) {
    // A refresh may replace the menu while this is open, but not its place.
    this.#home = /** @type {HTMLElement} */ (menu.parentElement);
    this.#options = [...menu.options];
    this.#box.value = query;
    this.#listen();
    document.body.append(this.#dialog);
    this.#dialog.showModal();
    this.#search();
  }

  get #menu() {
    return /** @type {HTMLSelectElement | null} */ (this.#home.querySelector("[name=model]"));
  }

  #listen() {
    this.#box.addEventListener("input", () => this.#search());
    this.#dialog.addEventListener("keydown", (event) => this.#press(event));
    this.#dialog.addEventListener("click", ({ target, detail }) => {
      const row = target instanceof Element && target.closest("[role=option]");
      if (row instanceof HTMLElement) this.#choose(row);
      else if (target === this.#dialog && detail === 1) this.#close(); // the backdrop
    });
    this.#dialog.addEventListener("close", () => this.#close());
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (step) this.#activate(this.#active + step);
    else if (event.key !== "Enter") return;
    else if (this.#rows.length && !event.repeat) this.#choose(this.#rows[this.#active]);
    event.preventDefault();
  }

  #search() {
    const words = this.#box.value.split(/\s+/).map(plain).filter(Boolean);
    const found = this.#options.filter(({ value, text }) =>
      words.every((word) => plain(value).includes(word) || plain(text).includes(word)),
    );
    // A whole name is meant as it is, though it is also the start of longer ones.
    const exact = found.find(({ value, text }) =>
      [value.replace(/^[^:]*:(.*\/)?/, ""), text].map(plain).includes(words.join("")),
    );
    const recent = found.filter((option) => option.dataset.recent);
    recent.sort((a, b) => Number(a.dataset.recent) - Number(b.dataset.recent));
    const others = found.filter((option) => !option.dataset.recent);
    const headingOf = (/** @type {HTMLOptionElement} */ option) =>
      option.closest("optgroup")?.label ?? this.#list.dataset.all ?? "";

    this.#list.replaceChildren();
    this.#rows = [];
    this.#addGroup(this.#list.dataset.recent ?? "", recent);
    for (const heading of new Set(others.map(headingOf))) {
      const its = others.filter((option) => headingOf(option) === heading);
      this.#addGroup(heading, its);
    }
    const status = find("[role=status]", this.#dialog);
    status.textContent = found.length ? "" : (status.dataset.none ?? "");
    const chosen = this.#rows.findIndex((row) => row.ariaCurrent);
    const best = this.#rows.findIndex((row) => row.dataset.key === exact?.value);
    this.#activate(words.length ? best : chosen);
  }

  /**
   * @param {string} heading
   * @param {HTMLOptionElement[]} options
   */
  #addGroup(heading, options) {
    if (!options.length) return;
    const group = Object.assign(document.createElement("div"), { role: "group" });
    group.ariaLabel = heading;
    for (const option of options) {
      const row = Object.assign(rowFor(option), { id: `picker-${this.#rows.length}` });
      this.#rows.push(row);
      group.append(row);
    }
    this.#list.append(group);
  }

  /** @param {number} index */
  #activate(index) {
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.#active = Math.max(0, Math.min(index, this.#rows.length - 1));
    const row = this.#rows.at(this.#active);
    this.#box.setAttribute("aria-activedescendant", row?.id ?? "");
    if (!row) return;
    row.ariaSelected = "true";
    row.scrollIntoView({ block: "nearest" });
  }

  /** @param {HTMLElement} row */
  #choose({ dataset }) {
    const menu = this.#menu;
    if (menu && [...menu.options].some(({ value }) => value === dataset.key)) {
      menu.value = dataset.key ?? "";
      menu.dispatchEvent(new Event("input", { bubbles: true }));
    }
    this.#close();
    // The next thing to do is to type.
    const box = menu?.form?.querySelector("textarea");
    if (matchMedia("(pointer: fine)").matches) box?.focus();
  }

  #close() {
    if (!this.#dialog.isConnected) return;
    this.#dialog.close();
    this.#dialog.remove();
    this.#menu?.focus();
  }
}

/** @param {HTMLOptionElement} option */
function rowFor({ value, text, selected, dataset }) {
  const row = /** @type {HTMLElement} */ (fromTemplate("#picker-row"));
  const name = value.slice(value.indexOf(":") + 1);
  row.dataset.key = value;
  if (selected) row.ariaCurrent = "true";
  find(".name span", row).textContent = text;
  find(".name small", row).textContent = name === text ? "" : name;
  find(".price", row).textContent = dataset.price ?? "";
  for (const mark of ["images", "reasons"]) {
    if (!(mark in dataset)) find(`[data-mark=${mark}]`, row).remove();
  }
  return row;
}

/**
 * So that "gpt55" finds GPT-5.5, and "sonnet 4.6" finds claude-sonnet-4-6.
 * @param {string} text
 */
function plain(text) {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
