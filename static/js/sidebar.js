// Hiding the sidebar, and loading more of its list.

import { act } from "./actions.js";
import { find, setCookie } from "./dom.js";

/** @import { Page } from "./page.js" */

export function toggle() {
  const isCollapsed = find(".app").classList.toggle("collapsed");
  setCookie("sidebar", isCollapsed ? "collapsed" : "");
  find(`${isCollapsed ? ".bar" : "#sidebar"} [data-collapse]`).focus();
}

/** @param {Page} page */
export function loadOlder(page) {
  const link = document.querySelector("#chats [rel=next]");
  if (link instanceof HTMLAnchorElement) act("#chats .more", () => loadMore(page, link));
}

/**
 * The list has a longest length, so rows may leave at its other end.
 * @param {Page} page
 * @param {HTMLAnchorElement} link
 */
export async function loadMore(page, { href, rel }) {
  const url = new URL(location.href);
  url.searchParams.set("page", new URL(href).searchParams.get("page") ?? "");
  history.replaceState(null, "", url);
  const list = find("#chats");
  const last = [...list.querySelectorAll("a[id]")].at(-1);
  const offset = last instanceof HTMLElement ? last.offsetTop : 0;
  await page.revisit();
  const now = last && document.getElementById(last.id);
  if (rel === "next" && now) list.scrollTop += now.offsetTop - offset;
}
