// Copying, editing and rating a message. But for Copy, all work without this too.

import { act, showRefusal } from "./actions.js";
import { config } from "./config.js";
import { copy, formatted } from "./copy.js";
import { find, on } from "./dom.js";
import { Refusal } from "./refusal.js";
import { load, request } from "./requests.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */

/** @param {Page} page */
export function enableMessageActions(page) {
  // Not in turn with requests, which may be waiting for a server that is away.
  on("click", "[data-copy]", (button) => copyMessage(button).catch(showRefusal));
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
  const turn = [/** @type {Element} */ (button.closest("article"))];
  const isAnswer = (/** @type {Element | null} */ it) => it?.matches("[data-role=assistant]");
  while (isAnswer(turn[0]) && isAnswer(turn[0].previousElementSibling)) {
    turn.unshift(/** @type {Element} */ (turn[0].previousElementSibling));
  }
  const parts = /** @type {HTMLElement[]} */ (
    turn.flatMap((it) => [...it.querySelectorAll("[data-part=text]")])
  );
  const shown = () => parts.map((part) => part.innerText).join("\n\n");
  const sources = turn.at(-1)?.querySelectorAll("[data-part=sources]") ?? [];
  const url = button.dataset.copy ?? "";
  const id = turn.at(-1)?.getAttribute("data-id");
  const markdown = document.getElementById(`markdown-${id}`)?.getAttribute("value");
  try {
    if (!isAnswer(turn[0])) await copy(button, parts[0].textContent);
    else
      await copy(
        button,
        markdown ?? fetchSource(url).catch(shown),
        parts[0] && formatted([...parts, ...sources]),
      );
  } catch {
    throw new Refusal(config.words.notCopied);
  }
}

/** @param {string} url that of a turn whose markdown the page does not hold */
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
