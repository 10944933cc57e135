// Files for the next message, by button, paste or drop. Each is uploaded at once.

import { config } from "./config.js";
import { find, fromTemplate } from "./dom.js";
import { Refusal, request } from "./requests.js";

/** @import { Attached } from "./draft.js" */

export class Attachments {
  #input = /** @type {HTMLInputElement} */ (find("#composer input[type=file]"));
  #list = find("#files");
  /** @type {Map<Element, Attached>} */
  #kept = new Map();
  #uploads = Promise.resolve();
  #failures = 0;
  #onChange;

  /**
   * @param {Attached[]} files those of a saved draft
   * @param {() => void} onChange
   */
  constructor(files, onChange) {
    this.#onChange = onChange;
    for (const file of files) this.#keep(this.#chip(file.name), file);
    find("#attach").addEventListener("click", () => this.#input.click());
    this.#input.addEventListener("change", () => {
      this.#add(this.#input.files);
      this.#input.value = "";
    });
    find("#composer").addEventListener("paste", (event) => this.#paste(event));
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => this.#drag(event));
    }
  }

  get files() {
    return [...this.#kept.values()];
  }

  /** Waits for the uploads under way, and says whether all of them worked. */
  async settled() {
    const failures = this.#failures;
    await this.#uploads;
    return failures === this.#failures;
  }

  /** @param {Attached[]} sent */
  forget(sent) {
    for (const [chip, file] of this.#kept) if (sent.includes(file)) this.#remove(chip);
  }

  /** @param {ClipboardEvent} event */
  #paste(event) {
    const data = event.clipboardData;
    // Spreadsheets copy a picture of their cells along with the text.
    const isText = ["text/plain", "text/html"].every((type) => data?.types.includes(type));
    if (!data?.files.length || isText) return;
    event.preventDefault();
    this.#add(data.files);
  }

  /** @param {DragEvent} event */
  #drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    find("#composer").classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") this.#add(event.dataTransfer.files);
  }

  /** @param {FileList | null} files */
  #add(files) {
    find("#error").textContent = "";
    for (const file of files ?? []) {
      if (this.#list.children.length >= config.files) {
        this.#complain(file, config.words.tooManyFiles);
      } else if (file.size > config.fileBytes) {
        this.#complain(file, config.words.fileTooLarge);
      } else {
        const chip = this.#chip(file.name);
        const removal = new AbortController();
        find("button", chip).addEventListener("click", () => removal.abort());
        this.#uploads = this.#uploads.then(() => this.#upload(file, chip, removal.signal));
      }
    }
  }

  /**
   * @param {File} file
   * @param {Element} chip
   * @param {AbortSignal} removed
   */
  async #upload(file, chip, removed) {
    const body = new FormData();
    body.set("csrfmiddlewaretoken", find("#composer [name^=csrf]").getAttribute("value") ?? "");
    body.set("file", file);
    try {
      const signal = AbortSignal.any([removed, AbortSignal.timeout(config.limits.uploadMs)]);
      const reply = await request(this.#input.dataset.url ?? "", { method: "POST", body, signal });
      if (reply.status === 413) throw new Refusal(config.words.fileTooLarge);
      const kept = JSON.parse(reply.text);
      if (kept.error) throw new Refusal(kept.error);
      this.#keep(chip, kept.file);
      if (kept.doubt) {
        const doubt = find("#error").appendChild(document.createElement("span"));
        doubt.textContent = `${file.name}: ${kept.doubt}\n`;
      }
      this.#onChange();
    } catch (error) {
      if (removed.aborted) return;
      chip.remove();
      this.#complain(file, error instanceof Refusal ? error.message : config.words.failed);
    }
  }

  /** @param {string} name */
  #chip(name) {
    const chip = fromTemplate("#file");
    find("span", chip).textContent = name;
    chip.ariaBusy = "true";
    find("button", chip).ariaLabel = config.words.remove.replace("%s", () => name);
    find("button", chip).addEventListener("click", () => {
      this.#remove(chip);
      find("#attach").focus();
    });
    return this.#list.appendChild(chip);
  }

  /**
   * @param {Element} chip
   * @param {Attached} file
   */
  #keep(chip, file) {
    this.#kept.set(chip, file);
    chip.ariaBusy = null;
    if (file.isImage) Object.assign(find("img", chip), { src: file.url, hidden: false });
  }

  /** @param {Element} chip */
  #remove(chip) {
    chip.remove();
    this.#kept.delete(chip);
    this.#onChange();
  }

  /**
   * @param {File} file
   * @param {string} sentence
   */
  #complain(file, sentence) {
    this.#failures++;
    find("#error").append(`${file.name}: ${sentence}\n`);
  }
}
