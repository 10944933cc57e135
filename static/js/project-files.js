// Adding files to the project whose page this is.

import { newChip } from "./chips.js";
import { find } from "./dom.js";
import { uploadInTurn } from "./upload.js";

/** @import { Page } from "./page.js" */

/** @param {Page} page */
export function enableProjectFiles(page) {
  const input = /** @type {HTMLInputElement} */ (find("#project input[type=file]"));

  /** @param {FileList | null | undefined} files */
  function add(files) {
    for (const file of files ?? []) {
      const chip = find("#project-uploads").appendChild(newChip(file.name));
      uploadInTurn(file, chip, input, async () => {
        await page.refresh({ always: true }).catch(() => {}); // the next look shows it
        chip.remove();
      });
    }
  }

  find("#add-files").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    add(input.files);
    input.value = "";
  });
  // Anywhere else, a drop is for the next message.
  find("#project").addEventListener("drop", (event) => {
    event.preventDefault();
    event.stopPropagation();
    find("#composer").classList.remove("dropping");
    add(event.dataTransfer?.files);
  });
  find("#add-files").removeAttribute("disabled");
}
