// What the user asks of the server runs in turn, so that a Send waits for the Stop before it.

import { on } from "./dom.js";
import { clearErrors, showError } from "./errors.js";
import { Refusal } from "./refusal.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** @type {Set<string>} */
const pending = new Set();
let queue = Promise.resolve();

/**
 * @param {string} name a second press, while the first is pending, does nothing
 * @param {() => Promise<unknown>} action
 */
export function act(name, action) {
  if (pending.has(name)) return;
  pending.add(name);
  const run = async () => {
    clearErrors();
    try {
      await action();
    } catch (error) {
      showRefusal(error);
    } finally {
      pending.delete(name);
    }
  };
  queue = queue.then(run, run);
}

/**
 * @param {string} selector
 * @param {(element: any) => Promise<unknown>} action
 */
export function onPress(selector, action) {
  on("click", selector, (element) => act(selector, () => action(element)));
}

/** @param {unknown} error any other than a Refusal is thrown on */
export function showRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  // One that names its time is not lifted by an answer's end.
  const line = showError(error.message, error.retryMs ? "timed" : error.reason);
  if (error.retryMs) setTimeout(() => line.remove(), Math.min(error.retryMs, LONGEST_TIMER_MS));
}
