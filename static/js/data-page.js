// The import form, where the Data settings are a page by themselves and not a dialog.

import { find } from "./dom.js";
import { uploadExport, watchImports } from "./importing.js";
import { Refusal } from "./refusal.js";

const form = /** @type {HTMLFormElement} */ (find("#import"));
const problem = find("[data-error]", form);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  [form.ariaBusy, problem.textContent] = ["true", ""];
  try {
    location.replace(await uploadExport(form));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    [form.ariaBusy, problem.textContent] = [null, error.message];
  }
});
watchImports(find("#dialog"), location.href);
