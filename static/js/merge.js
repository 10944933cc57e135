// Brings the page up to a fresh copy, and leaves alone whatever has not changed.

import { announce, find } from "./dom.js";

/**
 * @param {Document} fresh
 * @param {Element} [outdated] an answer that no stream can bring up to date
 */
export function merge(fresh, outdated) {
  mergeMessages(fresh, outdated);
  for (const region of document.querySelectorAll("[data-swap]")) {
    const counterpart = fresh.getElementById(region.id);
    // A field that is being typed in must stay, or an input method would lose its place.
    if (counterpart && !region.querySelector(".renaming")) swap(region, counterpart);
  }
  find("#facts").replaceWith(find("#facts", fresh));
  find("#thread").dataset.stamp = find("#thread", fresh).dataset.stamp;
  document.title = fresh.title;
  document.documentElement.dataset.theme = fresh.documentElement.dataset.theme;
}

/**
 * @param {Document} fresh
 * @param {Element} [outdated]
 */
function mergeMessages(fresh, outdated) {
  const thread = find("#thread");
  const incoming = [...find("#thread", fresh).children];
  // Messages above the fresh stretch are its ancestors, so they are still right.
  let next = document.getElementById(incoming[0].id) ?? thread.firstElementChild;
  if (!next?.previousElementSibling) swap(find("#earlier"), find("#earlier", fresh));
  swap(find("#later"), find("#later", fresh));

  for (const element of incoming) {
    // Only the last answer is followed, so no stream will end an earlier one.
    const isStuck = next?.matches("[data-status=streaming]") && element !== incoming.at(-1);
    if (next?.id === element.id && next !== outdated && !isStuck) {
      updateMessage(next, element);
      next = next.nextElementSibling;
    } else {
      thread.insertBefore(element, next);
    }
  }
  while (next) {
    const leftover = next;
    next = next.nextElementSibling;
    leftover.remove();
  }
}

/**
 * Only a stream changes a message's text, and selections survive that.
 * @param {Element} shown
 * @param {Element} fresh
 */
export function updateMessage(shown, fresh) {
  const footer = shown.querySelector("footer");
  if (footer) swap(footer, find("footer", fresh));
  // The stream does not say what the answer was given of its files.
  shown.querySelector(".given:empty")?.replaceWith(find(".given", fresh));
  updateCalls(shown, fresh);
  translateProblem(shown, fresh);
}

/**
 * What becomes of a call is decided after its answer has ended.
 * @param {Element} answer
 * @param {Element} fresh
 */
function updateCalls(answer, fresh) {
  const outcomes = answer.querySelectorAll(".outcome");
  fresh.querySelectorAll("[data-state]").forEach((state, at) => {
    const shown = outcomes[at]?.firstElementChild?.getAttribute("data-state");
    if (shown === state.getAttribute("data-state")) return;
    outcomes[at]?.replaceChildren(state);
    if (state.matches("[data-state=awaiting]")) announce(find("span", state).textContent);
  });
}

/**
 * The stream is shared between readers, so it has this in English.
 * @param {Element} answer
 * @param {Element} fresh
 */
function translateProblem(answer, fresh) {
  const [shown, translated] = [answer, fresh].map((it) => it.querySelector("[data-part=problem]"));
  if (shown && translated) swap(shown, translated);
}

/**
 * Keeps the region's scroll position, and its focus.
 * @param {Element} region
 * @param {Element} fresh
 */
export function swap(region, fresh) {
  if (region.isEqualNode(fresh)) return;
  const focused = region.querySelector(":focus");
  region.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const controls = [...region.querySelectorAll("a, button, select")];
  const successor = controls.find((control) => identityOf(control) === identityOf(focused));
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** @param {Element} control */
function identityOf(control) {
  return `${control.getAttribute("href")?.split("?")[0]} ${control.ariaLabel}`;
}
