// The menu of a chat in the sidebar, and renaming one in place.

import { act } from "./actions.js";
import { askAbout, startSelecting } from "./chat-selection.js";
import { find, fromTemplate } from "./dom.js";
import { postQuietly, withToken } from "./requests.js";

/** @import { Page } from "./page.js" */

const menu = find("#chat-menu");

// The browser closes the menu on any press outside it, before that becomes a click.
let isClosingPress = false;
addEventListener("pointerdown", ({ target }) => {
  isClosingPress = target instanceof Element && Boolean(target.closest(".has-menu [data-menu]"));
});
addEventListener("keydown", () => (isClosingPress = false));

/**
 * @param {Page} page
 * @param {HTMLElement} opener
 */
export function openMenu(page, opener) {
  if (isClosingPress) return;
  // Its row may be drawn again at any time, so it is found afresh by its link's id.
  const id = opener.getAttribute("aria-describedby") ?? "";
  const path = new URL(linkOf(id).href).pathname;
  const markRow = () => rowOf(id)?.classList.toggle("has-menu", menu.matches(":popover-open"));
  for (const link of menu.querySelectorAll("a")) link.href = path + link.dataset.path;
  find("[data-action=pin]", menu).hidden = "pinned" in opener.dataset;
  find("[data-action=unpin]", menu).hidden = !("pinned" in opener.dataset);

  menu.onclick = ({ target }) => {
    const item = /** @type {HTMLElement} */ (target).closest("a, button");
    if (!(item instanceof HTMLElement)) return;
    menu.hidePopover();
    const { action = "" } = item.dataset;
    if (action === "rename") rename(page, id, path);
    if (action === "select") startSelecting(page, id);
    if (action === "move") askAbout(page, "move", [linkOf(id)]);
    if (action.endsWith("pin")) change(page, `${path}${action}/`, {});
  };
  menu.ontoggle = ({ newState }) => {
    markRow();
    if (newState === "open") return page.addEventListener("shown", markRow);
    page.removeEventListener("shown", markRow);
  };
  for (const row of document.querySelectorAll(".has-menu")) row.classList.remove("has-menu");
  rowOf(id)?.classList.add("has-menu");
  menu.showPopover();
  find("button", menu).focus();
}

menu.addEventListener("keydown", (event) => {
  if (event.key === "Tab") menu.hidePopover(); // so it goes on from the menu's own row
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const items = /** @type {HTMLElement[]} */ ([
    ...menu.querySelectorAll(":scope > :not([hidden])"),
  ]);
  const at = items.findIndex((item) => item === document.activeElement);
  items.at((at + step) % items.length)?.focus();
});

/**
 * Enter or leaving the field saves, and Esc does not.
 * @param {Page} page
 * @param {string} id
 * @param {string} path
 */
function rename(page, id, path) {
  const [form, link] = [fromTemplate("#renaming"), linkOf(id)];
  const field = /** @type {HTMLInputElement} */ (find("input", form));
  const stored = link.textContent;
  /** @param {string} title */
  const finish = (title) => {
    field.onblur = null;
    const hadFocus = field === document.activeElement;
    form.remove();
    if (hadFocus) link.focus();
    if (!title || title === stored) return page.refresh({ always: true }).catch(() => {});
    link.textContent = title;
    change(page, `${path}rename/`, { title }, () => (link.textContent = stored));
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    finish(field.value.trim());
  };
  field.onblur = () => document.hasFocus() && finish(field.value.trim());
  field.onkeydown = (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault(); // or it would close a phone's drawer too
    event.stopPropagation();
    finish("");
  };
  field.value = stored;
  link.before(form);
  field.select();
  field.focus();
}

/**
 * @param {Page} page
 * @param {string} url
 * @param {Record<string, string>} fields
 * @param {() => void} [undo] takes back what the page has shown ahead of the server
 */
function change(page, url, fields, undo) {
  act(url + JSON.stringify(fields), async () => {
    await postQuietly(url, withToken(fields)).catch((error) => {
      undo?.();
      throw error;
    });
    await page.refresh({ always: true });
  });
}

/** @param {string} id */
function linkOf(id) {
  return /** @type {HTMLAnchorElement} */ (find(`#${id}`));
}

/** @param {string} id */
function rowOf(id) {
  return document.getElementById(id)?.parentElement;
}
