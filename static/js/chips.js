// A file's chip: its name, its size, its share of the model's context, and what is amiss.

import { config } from "./config.js";
import { find, fromTemplate } from "./dom.js";
import { noteFailure } from "./offered-files.js";

/** @import { Attached } from "./tab.js" */

/**
 * Its button removes it.
 * @param {string} name
 */
export function newChip(name) {
  const chip = fromTemplate("#file");
  find(".name", chip).textContent = name;
  chip.ariaBusy = "true";
  find("button", chip).ariaLabel = config.words.remove.replace("%s", () => name);
  find("button", chip).addEventListener("click", () => chip.remove());
  return chip;
}

/**
 * @param {HTMLElement} chip
 * @param {Attached} file
 */
export function showAsKept(chip, file) {
  const { id, url, size = "", warning = "", textTokens, pictureTokens } = file;
  chip.dataset.id = id;
  chip.ariaBusy = null;
  if (file.isImage) Object.assign(find("img", chip), { src: url, hidden: false });
  Object.assign(find("a", chip), { href: `${url}text/` }).dataset.dialog = "";
  find(".size", chip).textContent = size;
  Object.assign(find(".caveat", chip), { role: "status", textContent: warning });
  if (size || pictureTokens)
    Object.assign(find(".share", chip).dataset, { textTokens, pictureTokens });
  showShares();
}

/**
 * @param {HTMLElement} chip
 * @param {string} sentence
 */
export function showAsFailed(chip, sentence) {
  noteFailure();
  chip.ariaBusy = null;
  chip.classList.add("failed");
  Object.assign(find(".caveat", chip), { role: "alert", textContent: sentence });
}

/** On every chip of the page, for the model that is chosen. */
export function showShares() {
  const model = /** @type {HTMLElement | null} */ (document.querySelector("#models :checked"));
  if (!model) return;
  const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });
  for (const slot of document.querySelectorAll("span[data-text-tokens]")) {
    const { textTokens, pictureTokens } = /** @type {HTMLElement} */ (slot).dataset;
    const tokens = Number(textTokens) + ("blind" in model.dataset ? 0 : Number(pictureTokens));
    const share = tokens / Math.max(1, Number(model.dataset.room));
    const figure = share < 0.01 ? `<${percent.format(0.01)}` : percent.format(share);
    const isTooMuch = slot.classList.toggle("too-much", share > 1);
    slot.textContent = config.words[isTooMuch ? "tooMuch" : "share"].replace("{}", figure);
  }
}
