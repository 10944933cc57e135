// Follows the running answers of a transcript, with the chat page's own code.

import { LiveAnswer } from "../js/answer.js";

const reload = () => location.reload(); // which brings an ended answer's source and figures
/** @type {any} */
const page = { ended: reload, refresh: reload, glance() {} };

for (const article of document.querySelectorAll("article[data-stream]")) {
  new LiveAnswer(/** @type {HTMLElement} */ (article), page);
}
