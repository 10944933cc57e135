// The address bar holds the chat's own URL, and names the branch only if a newer one exists.

import { find } from "./dom.js";
import { hasLater } from "./scroller.js";
import { tab } from "./tab.js";

/**
 * An address in this chat, on the same page of the sidebar.
 * @param {Record<string, string | undefined>} query empty values are left out
 */
export function addressWith(query) {
  const url = new URL(find("#facts").dataset.path ?? "", location.href);
  const page = new URLSearchParams(location.search).get("page");
  for (const [name, value] of Object.entries({ page, ...query })) {
    if (value) url.searchParams.set(name, value);
  }
  return url;
}

/** What the page now shows, and what the server must know in order to show it again. */
export function currentAddress() {
  const { branch, model, sending } = tab.state;
  const last = Number(find("#thread > :last-child").dataset.id);
  const before = hasLater() ? String(last + 1) : "";
  return addressWith({ at: branch, before, model, sent: sending?.requestId });
}

/**
 * Says whether the query had it. A reload must not bring it again.
 * @param {string} name
 */
export function takeFromAddress(name) {
  const url = new URL(location.href);
  if (!url.searchParams.has(name)) return false;
  url.searchParams.delete(name);
  history.replaceState(null, "", url);
  return true;
}

export function updateAddress() {
  const { leaf, newest } = find("#facts").dataset;
  history.replaceState(null, "", addressWith({ at: newest === undefined ? leaf : "" }));
}

/**
 * Goes to the tab's own branch and its open edit, if the server has shown something else.
 * It cannot know of them. Says whether the page is being left.
 */
export function returnToBranch() {
  const query = new URLSearchParams(location.search);
  const { branch, edits } = tab.state;
  const { leaf } = find("#facts").dataset;
  const isLinkToMessage = !isReload() && (query.has("at") || query.has("edit"));
  if (isLinkToMessage) tab.pick({ branch: leaf });
  if (isLinkToMessage || !branch) return false;

  const isShown = (/** @type {string} */ id) => document.getElementById(`message-${id}`);
  const edited = Object.keys(edits).find((id) => edits[id].isOpen && !isShown(id));
  if (!edited && (branch === leaf || isShown(branch))) return false;

  // The new address is a link to a message, so this cannot loop, whatever it finds.
  tab.pick({ branch: "" });
  location.replace(addressWith({ at: branch, around: edited }));
  return true;
}

function isReload() {
  const [navigation] = performance.getEntriesByType("navigation");
  return /** @type {PerformanceNavigationTiming} */ (navigation)?.type !== "navigate";
}
