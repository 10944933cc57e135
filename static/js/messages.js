// The links and buttons around the messages. But for Copy, all work without this too.

import { act, showRefusal } from "./actions.js";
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
  onPress("[data-edit]", (link) => edit(page, link.closest("article")));
  onPress(".versions a[href]", (link) => page.showVersion(link));
  onPress("#elsewhere a", (link) => page.showEnd(link.href));
  onPress("#earlier a", () => page.loadEarlier());
  onPress("#later a", () => page.loadLater());
  onPress("#chats .more", (link) => page.turnSidebar(link.href));
  on("click", "#latest", () => act("latest", () => page.jumpToLatest()));
  on("click", "[data-rate]", (thumb) => act(thumb.formAction, () => rate(thumb)));
  on("click", ".outcome button", decideOnce);

  page.addEventListener("shown", () => reopenEditors(page).catch(showRefusal));
  reopenEditors(page).then((editor) => editor?.focus(), showRefusal);
}

/**
 * @param {string} selector
 * @param {(element: any) => Promise<unknown>} action
 */
function onPress(selector, action) {
  on("click", selector, (element) => act(selector, () => action(element)));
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

/** @param {HTMLButtonElement} thumb */
async function rate(thumb) {
  const rating = await load(() => import("./rating.js"));
  await rating.rate(thumb);
}

/**
 * The second click of a double one would fall on the next call's button.
 * @param {HTMLButtonElement} button
 * @param {MouseEvent} event
 */
function decideOnce(button, { detail }) {
  if (detail < 2) button.form?.requestSubmit(button);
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
