// Enter sends and Esc stops, unless an input method is using them.

import { find } from "./dom.js";

// Safari ends a composition before the key that ended it, and marks that key so.
const IME_KEY_CODE = 229;

export function enableKeys() {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || !(target instanceof Element)) return;
    if (event.keyCode === IME_KEY_CODE) {
      // Or the browser would submit the form of a one-line field.
      if (key === "Enter" && target.matches("input")) event.preventDefault();
    } else if (key === "Escape") {
      escape(target);
    } else if (key === "Enter" && !event.shiftKey && isQuestionBox(target) && !isOnScreen()) {
      event.preventDefault();
      target.form?.requestSubmit();
    }
  });
}

/** A phone's keyboard has no Shift+Enter, so there Enter makes the line. */
function isOnScreen() {
  const squeezed = (visualViewport?.height ?? Infinity) < screen.height * 0.65;
  return squeezed && matchMedia("(pointer: coarse)").matches;
}

/** @param {Element} target */
function escape(target) {
  if (document.querySelector("dialog[open], :popover-open")) return;
  const editor = target.closest("form.edit");
  const button = editor ? find("[data-cancel]", editor) : find("#stop");
  if (!button.hidden) button.click();
}

/**
 * @param {Element} element
 * @returns {element is HTMLTextAreaElement}
 */
function isQuestionBox(element) {
  return element.matches("textarea[name=content], textarea[name=edited]");
}
