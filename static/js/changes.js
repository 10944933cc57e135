// Keeps a visible page current with other tabs and devices, and in local time.

import { showRefusal } from "./actions.js";
import { isModelWithdrawn } from "./choices.js";
import { config } from "./config.js";
import { find, setCookie } from "./dom.js";
import { clearErrors } from "./errors.js";
import { Refusal } from "./refusal.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */

const DUE_MS = 400;
const FINISHED = "🔔 ";

/** @param {Page} page */
export function watchChanges(page) {
  const watcher = new Watcher(page);
  const isStale = tellTimeZone() || isModelWithdrawn() || tab.state.sending !== null;
  if (isStale) watcher.check({ always: true });
  else watcher.wait();
  document.addEventListener("visibilitychange", () => watcher.check());
  page.addEventListener("shown", () => isDue() && watcher.wait());
}

class Watcher {
  #page;
  #timer = 0;
  #token = cookie("csrftoken");
  /** @type {Element[]} errors that have been up for a whole wait, and so could be read */
  #readErrors = [];

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  wait() {
    clearTimeout(this.#timer);
    this.#readErrors = [...find("#error").querySelectorAll("[data-cause=connection_lost]")];
    this.#timer = setTimeout(() => this.check(), isDue() ? DUE_MS : config.changesMs);
  }

  // The server's stamp does not cover its notices, so with any, the whole page is asked for.
  async check({ always = find("#problems").childElementCount > 0 } = {}) {
    clearTimeout(this.#timer);
    // A hidden tab asks only until its answer has ended, and then says so in its title.
    if (document.hidden && !isAnswering()) return;
    if (document.title.startsWith(FINISHED)) document.title = document.title.slice(FINISHED.length);
    try {
      // Someone has signed in from another tab, so this page's forms would be refused.
      if (cookie("csrftoken") !== this.#token) return location.reload();
      await this.#page.refresh({ always });
      if (document.hidden && !isAnswering()) document.title = FINISHED + document.title;
      for (const line of this.#readErrors) line.remove();
      clearErrors("gone");
    } catch (error) {
      const isOffline = error instanceof Refusal && error.reason === "connection_lost";
      if (!isOffline) showRefusal(error);
    } finally {
      this.wait();
    }
  }
}

/** Whether the server is about to ask a queued message. */
function isDue() {
  return Boolean(document.querySelector("#queued [data-due]"));
}

function isAnswering() {
  return Boolean(find("#facts").dataset.stop) || isDue();
}

/** Whether the server has so far used another zone. */
function tellTimeZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const known = cookie("timezone") ?? "UTC";
  setCookie("timezone", timeZone);
  return known !== timeZone;
}

/** @param {string} name */
function cookie(name) {
  return new RegExp(`(?:^|; )${name}=([^;]*)`).exec(document.cookie)?.[1];
}
