// Selecting chats in the sidebar, to move or delete them together.

import { act } from "./actions.js";
import { openDialog } from "./dialog.js";
import { find } from "./dom.js";

/** @import { Page } from "./page.js" */

const bar = find("#selection");

/** @type {Set<string>} the ids of their links */
const chosen = new Set();
let lastPressed = "";

/**
 * @param {Page} page
 * @param {string} id the first one's
 */
export function startSelecting(page, id) {
  chosen.add((lastPressed = id));
  if (bar.hidden) listen(page);
  bar.hidden = false;
  show();
  boxOf(find(`#${id}`))?.focus();
}

/**
 * @param {Page} page
 * @param {"move" | "delete"} action
 * @param {HTMLAnchorElement[]} chats their links
 */
export function askAbout(page, action, chats) {
  const { href, pathname } = new URL(bar.dataset[action] ?? "", location.href);
  act("a[data-dialog]", async () => {
    const section = await openDialog(page, { href, pathname });
    find("[data-chosen]", section).append(...chats.map(asItem));
    if (action === "delete")
      find("form", section).dataset.deletes = chats.map((it) => it.pathname).join(" ");
    section.addEventListener("saved", stopSelecting);
  });
}

/** @param {Page} page */
function listen(page) {
  const listening = new AbortController();
  const { signal } = listening;
  page.addEventListener("shown", show, { signal });
  find("#chats").addEventListener("click", press, { signal });
  find("#sidebar").addEventListener("keydown", stopOnEscape, { signal });
  bar.onclick = ({ target }) => {
    const { action } = /** @type {HTMLElement} */ (target).closest("button")?.dataset ?? {};
    if (action === "move" || action === "delete") {
      askAbout(
        page,
        action,
        links().filter(({ id }) => chosen.has(id)),
      );
    } else if (action === "done") {
      listening.abort();
      chosen.clear();
      bar.hidden = true;
      for (const link of links()) boxOf(link)?.remove();
      document.getElementById(lastPressed)?.focus();
    }
  };
}

function stopSelecting() {
  find("[data-action=done]", bar).click();
}

/** @param {KeyboardEvent} event */
function stopOnEscape(event) {
  if (event.key !== "Escape" || document.querySelector(".menu:popover-open")) return;
  event.preventDefault(); // or it would close a phone's drawer too
  stopSelecting();
}

/** @param {MouseEvent} event with Shift, it reaches back to the row before */
function press(event) {
  const target = /** @type {Element} */ (event.target);
  const link = target.closest("li")?.querySelector("a[id]");
  if (!link || target.closest("[data-menu], form")) return;
  if (!target.matches("input")) event.preventDefault();
  const ids = links().map(({ id }) => id);
  const ends = [link.id, event.shiftKey && ids.includes(lastPressed) ? lastPressed : link.id];
  const [first, last] = ends.map((id) => ids.indexOf(id)).sort((a, b) => a - b);
  const isAdding = !chosen.has(link.id);
  for (const id of ids.slice(first, last + 1)) chosen[isAdding ? "add" : "delete"](id);
  lastPressed = link.id;
  show();
}

function show() {
  const all = links();
  for (const link of all) {
    if (!boxOf(link)) link.before(newBox(link));
    Object.assign(boxOf(link) ?? {}, { checked: chosen.has(link.id) });
  }
  const [count, status] = [all.filter(({ id }) => chosen.has(id)).length, find("span", bar)];
  status.textContent = status.dataset.count?.replace("{}", String(count)) ?? "";
  for (const button of bar.querySelectorAll("button")) {
    button.disabled = !count && button.dataset.action !== "done";
  }
}

function links() {
  return /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("#chats a[id]")]);
}

/** @param {Element} link */
function boxOf(link) {
  return /** @type {HTMLInputElement | null | undefined} */ (
    link.parentElement?.querySelector("[type=checkbox]")
  );
}

/** @param {Element} link */
function newBox(link) {
  return Object.assign(document.createElement("input"), {
    type: "checkbox",
    ariaLabel: link.textContent,
  });
}

/** @param {HTMLAnchorElement} link */
function asItem(link) {
  const item = Object.assign(document.createElement("li"), { dir: "auto" });
  const value = link.id.replace(/.*chat-/, "");
  item.append(
    link.textContent,
    Object.assign(document.createElement("input"), { type: "hidden", name: "chat", value }),
  );
  return item;
}
