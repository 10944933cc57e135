// A list that is steered from the field that filters it.

export class Listbox {
  #field;
  #list;

  /**
   * @param {HTMLElement} field
   * @param {HTMLElement} list
   */
  constructor(field, list) {
    this.#field = field;
    this.#list = list;
  }

  get current() {
    return /** @type {HTMLElement | null} */ (this.#list.querySelector("[aria-selected=true]"));
  }

  /** @param {HTMLElement[]} options */
  show(options) {
    options.forEach((it, at) =>
      Object.assign(it, { id: `${this.#list.id}-${at}`, role: "option", tabIndex: -1 }),
    );
    this.#list.replaceChildren(...options);
    this.#list.hidden = !options.length;
    this.#select(options[0]);
  }

  /**
   * Says whether the key was one of the list's.
   * @param {KeyboardEvent} event
   */
  steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const options = [...this.#list.children];
    if (!step || !this.current) return false;
    event.preventDefault();
    this.#select(options.at((options.indexOf(this.current) + step) % options.length));
    return true;
  }

  /** @param {Element | undefined} option */
  #select(option) {
    for (const each of this.#list.children) each.ariaSelected = each === option ? "true" : null;
    if (option) this.#field.setAttribute("aria-activedescendant", option.id);
    else this.#field.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }
}
