// Shows the small pages that `data-dialog` links lead to, without leaving the chat.

import { find, on } from "./dom.js";
import { attempt, fieldsOf, requestPage } from "./requests.js";

/** @import { Page } from "./page.js" */

/** @param {Page} page */
export function enableDialogs(page) {
  const dialog = /** @type {HTMLDialogElement} */ (find("dialog"));

  /** @param {string} url */
  const open = async (url) => {
    dialog.replaceChildren(find("#dialog", (await requestPage(url)).html));
    if (!dialog.open) dialog.showModal();
    find(".field :is(input, select, textarea), [data-cancel]", dialog).focus();
  };

  /** @param {HTMLFormElement} form */
  const submit = async (form) => {
    const body = fieldsOf(form);
    const leaves = form.dataset.leaves === location.pathname;
    await (leaves ? page.post(form.action, body) : requestPage(form.action, { method: "POST", body }));
    dialog.close();
    if (!leaves) await page.refresh({ always: true });
  };

  on("click", "a[data-dialog]", (link) => attempt(() => open(link.href), find("#error")));
  on("click", "dialog [data-cancel]", () => dialog.close());
  on("submit", "dialog form", (form) => attempt(() => submit(form), find("[data-error]", dialog)));
}
