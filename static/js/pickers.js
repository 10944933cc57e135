// Opens the lists that are searched by typing: models, chats, and saved prompts.

import { showRefusal } from "./actions.js";
import { find } from "./dom.js";
import { load } from "./requests.js";

const OPENING_KEYS = ["Enter", "ArrowDown", "ArrowUp", "F4"];

/** @type {string | null} what has been typed while a list's script is on its way */
let typed = null;

export function enablePickers() {
  document.addEventListener("mousedown", (event) => event.button || openModels(event, ""));
  document.addEventListener("keydown", (event) => {
    const { key = "", ctrlKey, metaKey } = event;
    if (ctrlKey || metaKey) {
      if (key === "k" && !document.querySelector("dialog[open]")) openFinder(event);
    } else if (typed !== null && key.length === 1) {
      event.preventDefault();
      typed += key;
    } else if (key.length === 1 || OPENING_KEYS.includes(key)) {
      openModels(event, key.length === 1 ? key : "");
    }
  });
  const box = /** @type {HTMLTextAreaElement} */ (find("textarea[name=content]"));
  box.addEventListener("input", () => {
    // The others are what that key gives in a Chinese input method.
    if (/^[/／、]$/.test(box.value))
      import("./saved-prompts.js").then(({ offer }) => offer(), console.warn);
  });
}

/** @param {Event} event */
function openFinder(event) {
  open(
    event,
    "",
    () => import("./finder.js"),
    ({ Finder }, text) => new Finder(text),
  );
}

/**
 * In place of the browser's own list.
 * @param {Event} event
 * @param {string} key
 */
function openModels(event, key) {
  const menu = event.target;
  if (!(menu instanceof HTMLSelectElement && menu.name === "model")) return;
  open(
    event,
    key,
    () => import("./picker.js"),
    ({ Picker }, text) => new Picker(menu, text),
  );
}

/**
 * @template Module
 * @param {Event} event
 * @param {string} key
 * @param {() => Promise<Module>} importModule
 * @param {(module: Module, typed: string) => unknown} show
 */
function open(event, key, importModule, show) {
  event.preventDefault();
  if (typed !== null) return;
  typed = key;
  load(importModule)
    .then((module) => show(module, typed?.trimStart() ?? ""), showRefusal)
    .finally(() => (typed = null));
}
