// Posts a question, so that it is stored once however often a reply gets lost.

import { config } from "./config.js";
import { find } from "./dom.js";
import { REQUEST_ID } from "./page.js";
import { Refusal } from "./refusal.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */
/** @import { Sending } from "./tab.js" */

/**
 * @param {Page} page
 * @param {string} url
 * @param {URLSearchParams} fields
 * @param {Omit<Sending, "requestId">} question
 */
export async function sendQuestion(page, url, fields, question) {
  const inDoubt = tab.state.sending;
  if (inDoubt) {
    await page.revisit();
    const wasStored = !tab.state.sending;
    if (wasStored && inDoubt.editOf === question.editOf) {
      if (inDoubt.text === question.text) return;
      throw new Refusal(config.words.hadArrived);
    }
  }
  const again = tab.state.sending?.text === question.text ? tab.state.sending : null;
  const requestId = again?.requestId ?? find(REQUEST_ID).getAttribute("value") ?? "";
  fields.set("request_id", requestId);
  tab.update({ sending: { ...question, requestId } });
  try {
    await page.post(url, fields, { isQuestion: true });
  } catch (error) {
    const isInDoubt = error instanceof Refusal && error.reason === "connection_lost";
    tab.update({ sending: isInDoubt ? { ...question, requestId, hasFailed: true } : null });
    throw error;
  }
}
