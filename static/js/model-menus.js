// Any menu of models opens the picker, in place of the browser's own list.

import { showRefusal } from "./actions.js";
import { load } from "./requests.js";

const OPENING_KEYS = ["Enter", "ArrowDown", "ArrowUp", "F4"];

/** @type {string | null} what has been typed while the picker's script is on its way */
let typed = null;

export function enableModelMenus() {
  document.addEventListener("mousedown", (event) => event.button || open(event, ""));
  document.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey } = event;
    if (OPENING_KEYS.includes(key)) open(event, "");
    else if (key.length === 1 && !ctrlKey && !metaKey) open(event, key);
  });
}

/**
 * @param {Event} event
 * @param {string} key
 */
function open(event, key) {
  const menu = event.target;
  if (!(menu instanceof HTMLSelectElement && menu.name === "model")) return;
  event.preventDefault();
  const isLoading = typed !== null;
  typed = (typed ?? "") + key;
  if (isLoading) return;
  load(() => import("./picker.js"))
    .then(({ Picker }) => new Picker(menu, typed?.trimStart() ?? ""), showRefusal)
    .finally(() => (typed = null));
}
