// What is typed and attached but not yet sent, kept for each chat.

import { find } from "./dom.js";

/** @typedef {{ id: string, name: string, url: string, isImage: boolean }} Attached */
/** @typedef {{ text: string, files: Attached[], choices: string[][] }} Draft */

const PREFIX = "holdfast:draft:";
// This tab's own draft wins. The shared copy is for when the tab has been closed.
const STORES = [sessionStorage, localStorage];

export function draftKey(path = location.pathname) {
  return `${PREFIX}${find("#composer").dataset.user}:${path}`;
}

/** @returns {Draft} */
export function loadDraft() {
  const saved = STORES.map((store) => store.getItem(draftKey())).find(Boolean);
  return saved ? JSON.parse(saved) : { text: "", files: [], choices: [] };
}

/** @param {Draft} draft */
export function saveDraft(draft) {
  dropDraft(draftKey()); // past the quota, no stale copy must remain
  if (!draft.text && !draft.files.length) return;
  try {
    for (const store of STORES) store.setItem(draftKey(), JSON.stringify(draft));
  } catch {
    // The draft is still in the box.
  }
}

/** @param {string} key */
export function dropDraft(key) {
  for (const store of STORES) store.removeItem(key);
}

find("#sign-out").addEventListener("submit", () => {
  for (const key of STORES.flatMap(Object.keys)) if (key.startsWith(PREFIX)) dropDraft(key);
});
