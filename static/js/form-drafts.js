// What is changed in a small form belongs to the tab, until it is saved or cancelled.

import { find } from "./dom.js";
import { read, write } from "./drafts.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/**
 * Puts earlier changes back, and keeps new ones. The other fields stay as the server has them.
 * @param {HTMLFormElement} form
 * @param {string} path
 * @returns {() => void} forgets them
 */
export function keepChanges(form, path) {
  const key = `holdfast:form:${find("#sign-out").dataset.user}:${path}`;
  const typed = ":is(input, select, textarea)[name]:not([type=hidden], [type=file])";
  const fields = /** @type {Field[]} */ ([...form.elements].filter((each) => each.matches(typed)));
  const stored = fields.map(stateOf);

  const changes = read(sessionStorage, key) ?? {};
  for (const field of fields.filter((each) => idOf(each) in changes)) {
    if (isBox(field)) field.checked = changes[idOf(field)];
    else field.value = changes[idOf(field)];
    field.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", () => {
    const changed = fields.filter((field, at) => stateOf(field) !== stored[at]);
    write(sessionStorage, key, Object.fromEntries(changed.map((it) => [idOf(it), stateOf(it)])));
  });
  return () => write(sessionStorage, key, null);
}

/** @param {Field} field */
function idOf(field) {
  return isBox(field) ? `${field.name}=${field.value}` : field.name;
}

/** @param {Field} field */
function stateOf(field) {
  return isBox(field) ? field.checked : field.value;
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement}
 */
function isBox(field) {
  return field.type === "checkbox" || field.type === "radio";
}
