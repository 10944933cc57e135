// Shows the small pages that `data-dialog` links lead to, without leaving the chat.

import { focusComposer } from "./composer.js";
import { copy } from "./copy.js";
import { announce, find } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { keepChanges } from "./form-drafts.js";
import { uploadExport, watchImports } from "./importing.js";
import { Refusal } from "./refusal.js";
import { fieldsOf, requestPage, withToken } from "./requests.js";

/** @import { Page } from "./page.js" */

const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));

/**
 * Gives the section that it shows, which says "saved" when its form has been taken.
 * @param {Page} page
 * @param {{ href: string, pathname: string }} link
 */
export async function openDialog(page, { href, pathname }) {
  const { html } = await requestPage(href).catch(explainInside);
  return showDialog(page, { href, pathname }, html);
}

/**
 * @param {Page} page
 * @param {{ href: string, pathname: string }} link
 * @param {Document} html
 */
function showDialog(page, { href, pathname }, html) {
  const section = find("#dialog", html);
  const isTabFocused = document.activeElement?.matches("dialog .tabs a");
  dialog.replaceChildren(enabled(page, section, pathname));
  // Closing a menu puts the focus on its button, which is where the dialog then returns it.
  /** @type {HTMLElement | null} */ (document.querySelector(".menu:popover-open"))?.hidePopover();
  if (!dialog.open) dialog.showModal();
  const firsts = [".field :is(input, select, textarea)", "[data-cancel]"];
  if (isTabFocused && section.querySelector(".tabs")) firsts.unshift("[aria-current]");
  find(firsts.find((selector) => section.querySelector(selector)) ?? "", section).focus();
  /** @type {HTMLInputElement | null} */ (section.querySelector("input[readonly]"))?.select();
  if (section.querySelector("#imports")) watchImports(section, href);
  dialog.querySelector("mark")?.scrollIntoView();
  return section;
}

/**
 * An open dialog covers the page's own line for errors.
 * @param {Error} error
 * @returns {never}
 */
function explainInside(error) {
  if (dialog.open) {
    const line = dialog.querySelector("[data-error]") ?? newErrorLine();
    line.textContent = error.message;
  }
  throw error;
}

function newErrorLine() {
  const line = Object.assign(document.createElement("p"), { className: "error", role: "alert" });
  line.dataset.error = "";
  (dialog.querySelector(".pane, .pages") ?? dialog).prepend(line);
  return line;
}

/**
 * For a button that makes something, and then shows it.
 * @param {Page} page
 * @param {HTMLButtonElement} button
 */
export async function postForDialog(page, { formAction }) {
  const { url } = await requestPage(formAction, { method: "POST", body: withToken({}) });
  await openDialog(page, new URL(url));
}

/**
 * @param {Page} page
 * @param {HTMLElement} section
 * @param {string} path
 */
function enabled(page, section, path) {
  const form = section.querySelector("form");
  const forgetChanges = form && keepChanges(form, form.dataset.draft ?? path);
  const close = () => {
    forgetChanges?.();
    dialog.close();
  };
  section.querySelector("[data-back]")?.addEventListener("click", () => forgetChanges?.());
  find("[data-cancel]", section).addEventListener("click", (event) => {
    event.preventDefault();
    close();
  });
  section.querySelector("[data-select-all]")?.addEventListener("click", () => {
    const unticked = section.querySelectorAll("[type=checkbox]:not(:checked)");
    for (const box of unticked) /** @type {HTMLElement} */ (box).click();
  });
  const copier = section.querySelector("[data-copies]");
  copier?.addEventListener("click", () => copy(copier, copier.getAttribute("data-copies") ?? ""));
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
  if (form.id === "import") {
    const next = new URL(await uploadExport(form));
    if (dialog.open && form.isConnected) await openDialog(page, next);
    return;
  }
  const { leaves, deletes, done, opens, returns } = form.dataset;
  const body = fieldsOf(form, submitter);
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const reply = await (leaves ? page.post(url, body) : requestPage(url, { method: "POST", body }));

  close();
  form.dispatchEvent(new Event("saved", { bubbles: true }));
  const deleted = deletes?.split(" ") ?? [];
  deleted.forEach(dropDrafts);
  if (deleted.includes(location.pathname)) return location.replace("/");
  if (reply && returns !== undefined) return void showDialog(page, new URL(reply.url), reply.html);
  if (reply && opens !== undefined) return location.assign(reply.url);
  if (!leaves) await page.refresh({ always: true });
  if (document.activeElement === document.body) focusComposer(); // what opened it has gone
  if (done) confirm(done);
}

/** @param {string} news for a change that the page does not show */
function confirm(news) {
  const notice = Object.assign(document.createElement("p"), { className: "notice greeting" });
  document.querySelector(".greeting")?.remove();
  document.body.prepend(notice);
  notice.textContent = news;
  announce(news);
}
