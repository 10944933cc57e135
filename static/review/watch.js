// Follows the running answers of a transcript, with the chat page's own code.

import { LiveAnswer } from "../js/answer.js";
import { enableBlocks } from "../js/blocks.js";

enableBlocks();

const reload = () => location.reload(); // which brings an ended answer's source and figures
const host = { ended: reload, reload, roundBegan() {} };

for (const article of document.querySelectorAll("article[data-stream]")) {
  new LiveAnswer(/** @type {HTMLElement} */ (article), host);
}
