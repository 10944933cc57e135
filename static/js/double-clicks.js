// The first click of two often changes the page, so the second would press something else.

import { find } from "./dom.js";

const DOUBLE_CLICK_MS = 600; // systems allow about 500 between the two clicks

export function guardAgainstDoubleClicks() {
  ignoreSecondClicks();
  // These take each other's place, so even a click that the system counts apart is too soon.
  disableAfterClick(find("#send"), find("#stop"));
  disableAfterClick(find("#stop"), find("#send"));
}

/** Only the version arrows are meant to be clicked in quick succession. */
function ignoreSecondClicks() {
  let isPaging = false;
  /** @param {MouseEvent} event */
  const check = (event) => {
    const control = event.target instanceof Element ? event.target.closest("a, button") : null;
    const isArrow = Boolean(control?.closest(".versions"));
    if (event.detail <= 1) {
      isPaging = isArrow;
    } else if (control && !(isPaging && isArrow)) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", check, { capture: true });
}

/**
 * @param {HTMLButtonElement} button
 * @param {HTMLButtonElement} other
 */
function disableAfterClick(button, other) {
  button.addEventListener("click", () => {
    other.disabled = true;
    setTimeout(() => (other.disabled = false), DOUBLE_CLICK_MS);
  });
}
