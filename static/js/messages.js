// The links and buttons under each message. But for Copy, all work without this too.

import { config } from "./config.js";
import { copyText } from "./copy.js";
import { find, on } from "./dom.js";
import { Refusal, fieldsOf, request, requestPage } from "./requests.js";

/** @import { Composer } from "./composer.js" */
/** @import { Page } from "./page.js" */

/**
 * @param {Page} page
 * @param {Composer} composer
 */
export function enableMessageActions(page, composer) {
  /** @type {Record<string, (element: any) => Promise<unknown>>} */
  const actions = {
    "[data-copy]": copy,
    "[data-edit]": edit,
    ".versions a[href]": (link) => showVersion(page, link),
    "#earlier a": (link) => page.loadEarlier(link.href),
    "#chats .more": (link) => page.visit(link.href),
  };
  for (const [selector, action] of Object.entries(actions)) {
    on("click", selector, (element) => composer.act(selector, () => action(element)));
  }
  on("click", "[data-rate]", (thumb) => composer.act(thumb.formAction, () => rate(thumb)));
  on("click", ".outcome button", (button, { detail }) => {
    if (detail < 2) button.form.requestSubmit(button); // a double click decides once
  });
  on("submit", "form.edit", (form) => {
    composer.act("edit", () => composer.ask(form.action, fieldsOf(form)));
  });
  on("click", "form.edit [data-cancel]", (link) => {
    const question = link.closest("article");
    find("form.edit", question).remove();
    find("[data-edit]", question).focus();
  });
}

/** @param {HTMLElement} button */
async function copy(button) {
  const source = request(button.dataset.copy ?? "").then(({ status, text }) =>
    status === 200 ? text : Promise.reject(new Refusal(config.words.failed)),
  );
  await copyText(source, button).catch((error) => {
    throw error instanceof Refusal ? error : new Refusal(config.words.notCopied);
  });
}

/** @param {any} button changes in place, so that it keeps the focus */
async function rate(button) {
  const [answer, url, body] = [button.closest("article"), button.formAction, fieldsOf(button.form)];
  body.delete("content");
  await requestPage(url, { method: "POST", body, headers: { Accept: "application/json" } });
  for (const thumb of answer.querySelectorAll("[data-rate]")) {
    const pressed = url.endsWith(`/${thumb.dataset.rate}/`);
    thumb.ariaPressed = String(pressed);
    thumb.formAction = new URL(`../${pressed ? "none" : thumb.dataset.rate}/`, url).pathname;
  }
}

/** @param {HTMLAnchorElement} link */
async function edit(link) {
  const question = /** @type {HTMLElement} */ (link.closest("article"));
  const url = new URL(link.href);
  url.searchParams.set("before", String(Number(question.dataset.id) + 1));
  const { html } = await requestPage(url);
  const model = /** @type {HTMLSelectElement | null} */ (document.querySelector("#models select"));
  if (model) Object.assign(find("form.edit select", html), { value: model.value });
  find("footer", question).before(find("form.edit", html));
  const box = /** @type {HTMLTextAreaElement} */ (find("textarea", question));
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

/**
 * @param {Page} page
 * @param {HTMLAnchorElement} link
 */
async function showVersion(page, link) {
  await page.visit(link.href);
  const pager = find(`${link.hash} .versions`);
  const onward = pager.querySelector(`[rel=${link.rel}][href]`) ?? find("[href]", pager);
  if (onward instanceof HTMLElement) onward.focus();
}
