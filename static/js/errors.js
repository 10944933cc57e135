// The lines above the composer. Each names its cause, and goes when that has gone.

import { find } from "./dom.js";

/**
 * @param {string} sentence
 * @param {string} cause
 */
export function showError(sentence, cause) {
  const lines = /** @type {HTMLElement[]} */ ([...find("#error").children]);
  const shown = lines.find((line) => line.textContent === sentence);
  const line = shown ?? document.createElement("span");
  line.dataset.cause = cause;
  if (!shown) {
    line.textContent = sentence;
    find("#error").append(line);
  }
  return line;
}

/** @param {string[]} causes with none, all errors go */
export function clearErrors(...causes) {
  for (const line of find("#error").querySelectorAll("span")) {
    if (!causes.length || causes.includes(line.dataset.cause ?? "")) line.remove();
  }
}
