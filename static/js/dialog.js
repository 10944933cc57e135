// Shows the small pages that `data-dialog` links lead to, without leaving the chat.

import { find, on } from "./dom.js";
import { draftKey, dropDraft } from "./draft.js";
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

  /**
   * @param {HTMLFormElement} form
   * @param {SubmitEvent} event
   */
  const submit = async (form, { submitter }) => {
    const { leaves, deletes } = form.dataset;
    const body = fieldsOf(form, submitter ?? undefined);
    await (leaves
      ? page.post(form.action, body)
      : requestPage(form.action, { method: "POST", body }));
    if (deletes) dropDraft(draftKey(deletes));
    if (deletes === location.pathname) return location.replace("/");
    dialog.close();
    if (!leaves) await page.refresh({ always: true });
  };

  on("click", "a[data-dialog]", (link) => attempt(() => open(link.href), find("#error")));
  on("click", "dialog [data-cancel]", () => dialog.close());
  on("submit", "dialog form", (form, event) => {
    attempt(() => submit(form, event), find("[data-error]", dialog));
  });
}
