// Copying, editing and rating a message. But for Copy, all work without this too.

import { act, onPress, showRefusal } from "./actions.js";
import { config } from "./config.js";
import { copyText } from "./copy.js";
import { find, on } from "./dom.js";
import { Refusal } from "./refusal.js";
import { load, request } from "./requests.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */

/** @param {Page} page */
export function enableMessageActions(page) {
  onPress("[data-copy]", copyMessage);
  // While a press waits its turn, a refresh may redraw its button. The message stays.
  on("click", "[data-edit]", (link) => {
    const question = link.closest("article");
    act(`edit ${question.id}`, () => edit(page, question));
  });
  on("click", "[data-rate]", (thumb) => {
    const [answer, url] = [thumb.closest("article"), thumb.formAction];
    act(url, () => rate(page, answer, url));
  });

  page.addEventListener("shown", () => reopenEditors(page).catch(showRefusal));
  reopenEditors(page).then((editor) => editor?.focus(), showRefusal);
}

/** @param {HTMLElement} button */
async function copyMessage(button) {
  try {
    await copyText(fetchSource(button.dataset.copy ?? ""), button);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(config.words.notCopied);
  }
}

/** @param {string} url */
async function fetchSource(url) {
  const { status, text } = await request(url);
  if (status !== 200) throw new Refusal(config.words.failed);
  return text;
}

/**
 * @param {Page} page
 * @param {HTMLElement} answer
 * @param {string} url
 */
async function rate(page, answer, url) {
  const rating = await load(() => import("./rating.js"));
  await rating.rate(answer, url);
  page.noteMerge(); // a copy that is on its way would put the thumb back
}

/**
 * @param {Page} page
 * @param {HTMLElement} question
 */
async function edit(page, question) {
  const editor = await openEditor(page, question);
  editor.focus();
}

/**
 * Gives the last of them.
 * @param {Page} page
 */
async function reopenEditors(page) {
  let editor;
  for (const question of find("#thread").querySelectorAll("article")) {
    const isOpen = tab.state.edits[question.dataset.id ?? ""]?.isOpen;
    if (isOpen || question.querySelector("form.edit")) editor = await openEditor(page, question);
  }
  return editor;
}

/**
 * @param {Page} page
 * @param {HTMLElement} question
 */
async function openEditor(page, question) {
  const editing = await load(() => import("./editing.js"));
  return editing.openEditor(page, question);
}
