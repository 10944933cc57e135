// Keeps a visible page current with other tabs and devices, and in local time.

import { config } from "./config.js";
import { find } from "./dom.js";
import { Refusal } from "./requests.js";

/** @import { Page } from "./page.js" */

const YEAR_SECONDS = 365 * 24 * 3600;

/** @param {Page} page */
export function watchChanges(page) {
  let timer = 0;
  let wasSignedOut = false;
  const look = async (always = false) => {
    clearTimeout(timer);
    try {
      if (!document.hidden) await page.refresh({ always });
      // Signed in again in another tab: this page's tokens are the old session's.
      if (!document.hidden && wasSignedOut) location.reload();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      wasSignedOut ||= error.reason === "signed_out";
      if (error.reason !== "connection_lost") find("#error").textContent = error.message;
    } finally {
      wait();
    }
  };
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(look, config.changesMs);
  };
  document.addEventListener("visibilitychange", () => look());
  if (tellTimeZone()) look(true);
  else wait();
}

/** Whether the server has so far used another zone. */
function tellTimeZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const known = /(?:^|; )timezone=([^;]*)/.exec(document.cookie)?.[1] ?? "UTC";
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `timezone=${timeZone}; path=/; max-age=${YEAR_SECONDS}${secure}`;
  return known !== timeZone;
}
