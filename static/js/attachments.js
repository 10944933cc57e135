// The files of the next message. Each is uploaded at once.

import { newChip, showAsKept } from "./chips.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { clearErrors, showError } from "./errors.js";
import { tab } from "./tab.js";
import { uploadInTurn } from "./upload.js";

class Attachments {
  #input = /** @type {HTMLInputElement} */ (find("#composer input[type=file]"));
  #list = find("#files");

  constructor() {
    for (const file of tab.state.files) showAsKept(this.#addChip(file.name), file);
    tab.addEventListener("sent", () => this.#removeSentChips());
    // Until it has arrived, a file is the one part of a draft that leaving would lose.
    addEventListener("beforeunload", (event) => {
      if (document.querySelector(".file[aria-busy]")) event.preventDefault();
    });
  }

  /** @param {File[]} files */
  add(files) {
    for (const file of files) {
      if (this.#list.querySelectorAll("li:not(.failed)").length >= config.files) {
        showError(`${file.name}: ${config.words.tooManyFiles}`, "file");
      } else {
        const chip = this.#addChip(file.name);
        uploadInTurn(file, chip, this.#input, (kept) => {
          tab.update({ files: [...tab.state.files, kept] });
          showAsKept(chip, kept);
        });
      }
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

export const attachments = new Attachments();
