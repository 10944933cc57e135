// Enter sends and Esc stops, unless an input method is using them.

import { find } from "./dom.js";

/** @import { Composer } from "./composer.js" */

// Safari ends a composition before the key that ended it, and marks that key so.
const IME_KEY_CODE = 229;

/** @param {Composer} composer */
export function enableKeys(composer) {
  let wasStoppedByKey = false;
  // A click with no count comes from a key.
  find("#stop").addEventListener("click", ({ detail }) => (wasStoppedByKey = detail === 0));
  document.addEventListener("input", () => (wasStoppedByKey = false));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing || !(target instanceof Element)) return;
    if (event.keyCode === IME_KEY_CODE) {
      // Or the browser would submit the form of a one-line field.
      if (key === "Enter" && target.matches("input")) event.preventDefault();
    } else if (key === "Escape") {
      if (!event.repeat) escape(target, composer);
    } else if (key === "Enter" && !event.shiftKey && isQuestionBox(target) && !isOnScreen()) {
      event.preventDefault();
      // Just after Stop, this is the second of two presses that were meant for it.
      const isTooSoon = target.form?.querySelector("#send:disabled") && wasStoppedByKey;
      if (!event.repeat && !isTooSoon) target.form?.requestSubmit();
    }
  });
}

/** A phone's keyboard has no Shift+Enter, so there Enter makes the line. */
function isOnScreen() {
  const squeezed = (visualViewport?.height ?? Infinity) < screen.height * 0.65;
  return squeezed && matchMedia("(pointer: coarse)").matches;
}

/**
 * Esc leaves the nearest thing. It stops the answer only where it has no other meaning.
 * @param {Element} target
 * @param {Composer} composer
 */
function escape(target, composer) {
  if (document.querySelector("dialog[open], :popover-open")) return;
  const editor = target.closest("form.edit");
  const tools = target.closest("#composer")?.querySelector("#all-tools[open]");
  if (tools) {
    tools.removeAttribute("open");
  } else if (editor) {
    editor.dispatchEvent(new Event("escape"));
  } else if (!target.closest("#sidebar, select, [data-edit]")) {
    const url = find("#stop").getAttribute("formaction");
    if (url) composer.stop(url);
  }
}

/**
 * @param {Element} element
 * @returns {element is HTMLTextAreaElement}
 */
function isQuestionBox(element) {
  return element.matches("textarea[name=content], textarea[name=edited]");
}
