// Brings the page up to a fresh copy, and leaves alone whatever has not changed.

import { announce, find } from "./dom.js";

/**
 * @param {Document} fresh
 * @param {Element} [outdated] an answer that no stream can bring up to date
 */
export function merge(fresh, outdated) {
  const thread = find("#thread");
  const incoming = [...find("#thread", fresh).children];
  // Messages above the fresh stretch are its ancestors, so they are still right.
  let next = document.getElementById(incoming[0].id) ?? thread.firstElementChild;
  if (!next?.previousElementSibling) swap(find("#earlier"), find("#earlier", fresh));

  for (const element of incoming) {
    // Only the last answer is followed, so no stream will end an earlier one.
    const stuck = next?.matches("[data-status=streaming]") && element !== incoming.at(-1);
    if (next?.id === element.id && next !== outdated && !stuck) {
      // Only a stream changes a message's text, and selections survive that.
      const footer = next.querySelector("footer");
      if (footer) swap(footer, find("footer", element));
      updateCalls(next, element);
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

  for (const region of document.querySelectorAll("[data-swap]")) {
    swap(region, find(`#${region.id}`, fresh));
  }
  thread.dataset.stamp = find("#thread", fresh).dataset.stamp;
  document.title = fresh.title;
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
 * Keeps the region's scroll position, its focus, and a choice that the user has made.
 * @param {Element} region
 * @param {Element} fresh
 */
export function swap(region, fresh) {
  if (region.isEqualNode(fresh)) return;
  const focused = region.querySelector(":focus")?.getAttribute("href")?.split("?")[0];
  const chosen = region.querySelector("option:checked:not([selected])")?.getAttribute("value");
  region.replaceChildren(...fresh.childNodes);
  for (const link of region.querySelectorAll("a")) if (link.pathname === focused) link.focus();
  for (const option of region.querySelectorAll("option"))
    option.selected ||= option.value === chosen;
}
