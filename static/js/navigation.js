// Moving between a chat's versions, and along a long one.

import { addressWith } from "./address.js";
import { find } from "./dom.js";
import { swap } from "./merge.js";
import { tab } from "./tab.js";
import { hasLater } from "./scroller.js";

/** @import { Page } from "./page.js" */

/**
 * @param {Page} page
 * @param {HTMLAnchorElement} arrow stays under the pointer, and keeps the focus
 */
export async function showVersion(page, arrow) {
  const { href, hash, rel } = arrow;
  const html = await page.visit(href);
  const pager = () => find(`${hash} .versions`);
  const from = arrow.closest(".versions");
  page.scroller.keepInPlace(from?.isConnected ? from : find("#thread"), () => {
    page.showBranch(html);
    return pager();
  });
  const onward = pager().querySelector(`[rel=${rel}][href]`) ?? find("a[rel][href]", pager());
  if (onward instanceof HTMLElement) onward.focus({ preventScroll: true });
}

/**
 * @param {Page} page
 * @param {{ href: string | URL }} link
 */
export async function showEnd(page, { href }) {
  page.showBranch(await page.visit(href));
  page.scroller.jumpToEnd();
}

/** @param {Page} page */
export async function jumpToLatest(page) {
  if (hasLater()) await showEnd(page, { href: addressWith({ at: find("#facts").dataset.leaf }) });
  else page.scroller.jumpToEnd();
  page.scroller.focus();
}

/** @param {Page} page */
export async function loadEarlier(page) {
  page.keepBranch();
  const first = find("#thread > :first-child");
  const html = await page.visit(addressWith({ at: tab.state.branch, before: first.dataset.id }));
  page.scroller.keepInPlace(first, () => {
    first.before(...find("#thread", html).children);
    swap(find("#earlier"), find("#earlier", html));
    return first;
  });
  page.noteMerge();
  rescueFocus(page);
}

/** @param {Page} page */
export async function loadLater(page) {
  const last = find("#thread > :last-child");
  const at = find("#facts").dataset.leaf;
  const html = await page.visit(addressWith({ at, from: last.dataset.id }));
  page.scroller.keepInPlace(last, () => {
    page.show(html);
    return last;
  });
  rescueFocus(page);
}

/** @param {Page} page whose pressed link may have gone */
function rescueFocus(page) {
  if (document.activeElement === document.body) page.scroller.focus();
}
