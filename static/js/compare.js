// Follows both versions of an answer while they run.

import { LiveAnswer } from "./answer.js";
import { enableBlocks, showDiagrams } from "./blocks.js";
import { config } from "./config.js";
import { find, on, pause } from "./dom.js";
import { postQuietly, requestPage, withToken } from "./requests.js";

enableBlocks();
on("click", "[data-stops]", (button) =>
  postQuietly(button.formAction, withToken({})).catch(console.warn),
);
for (const side of document.querySelectorAll(".comparison > section")) follow(side);

/** @param {Element} side */
function follow(side) {
  const article = side.querySelector("article[data-stream]");
  if (!(article instanceof HTMLElement)) return;
  const redraw = () => {
    answer.close();
    return refresh(side);
  };
  const answer = new LiveAnswer(article, { ended: redraw, reload: redraw, roundBegan() {} });
}

/**
 * Its next round may have begun. The other side is left as it is.
 * @param {Element} side
 * @returns {Promise<void>}
 */
async function refresh(side) {
  const reply = await requestPage(location.href).catch(console.warn);
  if (!reply) return pause(config.changesMs).then(() => refresh(side));
  const fresh = find(`#${side.id}`, reply.html);
  const { scrollTop } = find(".turn", side);
  side.replaceChildren(...fresh.children);
  find(".turn", side).scrollTop = scrollTop;
  showDiagrams(side);
  follow(side);
}
