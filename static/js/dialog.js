// Shows the small pages that `data-dialog` links lead to, without leaving the chat.

import { find } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { Refusal } from "./refusal.js";
import { fieldsOf, requestPage } from "./requests.js";

/** @import { Page } from "./page.js" */

const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));

/** @type {Map<string, HTMLElement>} those that Esc closed with changes in them, by path */
const unsaved = new Map();

/**
 * @param {Page} page
 * @param {HTMLAnchorElement} link
 */
export async function openDialog(page, { href, pathname }) {
  dialog.replaceChildren(unsaved.get(pathname) ?? (await fetchSection(page, href, pathname)));
  if (!dialog.open) dialog.showModal();
  find(".field :is(input, select, textarea), [data-cancel]", dialog).focus();
}

/**
 * @param {Page} page
 * @param {string} href
 * @param {string} path
 */
async function fetchSection(page, href, path) {
  const section = find("#dialog", (await requestPage(href)).html);
  const close = () => {
    unsaved.delete(path);
    dialog.close();
  };
  section.addEventListener("input", () => unsaved.set(path, section));
  find("[data-cancel]", section).addEventListener("click", (event) => {
    event.preventDefault();
    close();
  });
  section.addEventListener("submit", (event) => {
    event.preventDefault();
    submitOnce(section, () => submit(page, event, close));
  });
  return section;
}

/**
 * @param {HTMLElement} section shows why it was refused
 * @param {() => Promise<void>} send
 */
async function submitOnce(section, send) {
  if (section.ariaBusy) return;
  section.ariaBusy = "true";
  find("[data-error]", section).textContent = "";
  try {
    await send();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    find("[data-error]", section).textContent = error.message;
  } finally {
    section.ariaBusy = null;
  }
}

/**
 * @param {Page} page
 * @param {SubmitEvent} event
 * @param {() => void} close
 */
async function submit(page, { target, submitter }, close) {
  const form = /** @type {HTMLFormElement} */ (target);
  const { leaves, deletes } = form.dataset;
  const body = fieldsOf(form, submitter);
  if (leaves) await page.post(form.action, body);
  else await requestPage(form.action, { method: "POST", body });

  if (deletes) dropDrafts(deletes);
  if (deletes === location.pathname) return location.replace("/");
  close();
  if (!leaves) await page.refresh({ always: true });
}
