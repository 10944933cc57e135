// Files for the next message, by button, paste or drop. Each is uploaded at once.

import { newChip, queueUpload, showAsFailed, showAsKept } from "./chips.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { clearErrors, showError } from "./errors.js";
import { Refusal } from "./refusal.js";
import { load } from "./requests.js";
import { tab } from "./tab.js";

export class Attachments {
  #input = /** @type {HTMLInputElement} */ (find("#composer input[type=file]"));
  #list = find("#files");

  constructor() {
    for (const file of tab.state.files) showAsKept(this.#addChip(file.name), file);
    tab.addEventListener("sent", () => this.#removeSentChips());
    find("#attach").addEventListener("click", () => this.#input.click());
    this.#input.addEventListener("change", () => {
      this.#add(this.#input.files);
      this.#input.value = "";
    });
    find("#composer").addEventListener("paste", (event) => this.#paste(event));
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (event) => this.#drag(event));
    }
    // Until it has arrived, a file is the one part of a draft that leaving would lose.
    addEventListener("beforeunload", (event) => {
      if (document.querySelector(".file[aria-busy]")) event.preventDefault();
    });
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
    clearErrors();
    for (const file of files ?? []) {
      if (this.#list.querySelectorAll("li:not(.failed)").length >= config.files) {
        showError(`${file.name}: ${config.words.tooManyFiles}`, "file");
      } else {
        const chip = this.#addChip(file.name);
        const removal = new AbortController();
        find("button", chip).addEventListener("click", () => removal.abort());
        queueUpload(() => this.#upload(file, chip, removal.signal));
      }
    }
  }

  /**
   * @param {File} file
   * @param {HTMLElement} chip
   * @param {AbortSignal} removed
   */
  async #upload(file, chip, removed) {
    try {
      const { upload } = await load(() => import("./upload.js"));
      const kept = await upload(file, this.#input, removed);
      tab.update({ files: [...tab.state.files, kept] });
      showAsKept(chip, kept);
    } catch (error) {
      if (removed.aborted) return;
      showAsFailed(chip, error instanceof Refusal ? error.message : config.words.failed);
    }
  }

  /** @param {string} name */
  #addChip(name) {
    const chip = newChip(name);
    find("button", chip).addEventListener("click", () => {
      tab.update({ files: tab.state.files.filter(({ id }) => id !== chip.dataset.id) });
      clearErrors();
      find("#attach").focus();
    });
    return this.#list.appendChild(chip);
  }

  #removeSentChips() {
    for (const chip of this.#list.querySelectorAll("li")) {
      const isInDraft = tab.state.files.some(({ id }) => id === chip.dataset.id);
      if (!isInDraft && !chip.ariaBusy) chip.remove();
    }
  }
}
