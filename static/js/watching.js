// Follows the running answer of a region that is only read, and then each later round.

import { LiveAnswer } from "./answer.js";
import { showDiagrams } from "./blocks.js";
import { config } from "./config.js";
import { find, pause } from "./dom.js";
import { Refusal } from "./refusal.js";
import { requestPage } from "./requests.js";

/** @param {Element} region */
export function watch(region) {
  const article = region.querySelector("article[data-stream]");
  if (!(article instanceof HTMLElement)) return;
  const redraw = () => {
    answer.close();
    return refresh(region);
  };
  const answer = new LiveAnswer(article, { ended: redraw, reload: redraw, roundBegan() {} });
}

/**
 * The rest of the page is left as it is.
 * @param {Element} region
 * @returns {Promise<void>}
 */
async function refresh(region) {
  let fresh;
  try {
    fresh = find(`#${region.id}`, (await requestPage(location.href)).html);
  } catch (error) {
    if (error instanceof Refusal && error.reason !== "connection_lost") return location.reload();
    await pause(config.changesMs);
    return refresh(region);
  }
  const scroller = () => region.querySelector(".turn") ?? document.documentElement;
  const { scrollTop } = scroller();
  region.replaceChildren(...fresh.children);
  scroller().scrollTop = scrollTop;
  showDiagrams(region);
  watch(region);
}
