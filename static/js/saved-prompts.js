// "/" in an empty composer lists the saved prompts, and what follows it filters them.

import { showRefusal } from "./actions.js";
import { find } from "./dom.js";
import { Listbox } from "./listbox.js";
import { request } from "./requests.js";

/** @typedef {{ name: string, text: string, by: string }} Prompt */

const box = /** @type {HTMLTextAreaElement} */ (find("textarea[name=content]"));
const panel = find("#saved-prompts");
const list = new Listbox(box, find("[role=listbox]", panel));

/** @type {Prompt[]} */
let prompts = [];

/** @type {Promise<unknown> | null} */
let loading = null;

export function offer() {
  loading ??= loadAndShow().finally(() => (loading = null));
}

async function loadAndShow() {
  try {
    const { status, text } = await request(panel.dataset.url ?? "");
    if (status !== 200) return;
    ({ prompts } = JSON.parse(text));
  } catch (error) {
    return showRefusal(error);
  }
  panel.hidden = false;
  filter();
}

box.addEventListener("input", () => panel.hidden || filter());
box.addEventListener("keydown", (event) => {
  if (loading && panel.hidden && event.key === "Enter" && !event.isComposing) {
    // It was meant for the list, so it must not send the prompt's name to the model.
    event.preventDefault();
    event.stopPropagation();
    loading.then(() => list.current?.click());
  }
  if (panel.hidden || event.isComposing || list.steer(event)) return;
  const isChoosing = ["Enter", "Tab"].includes(event.key) && !event.shiftKey && list.current;
  if (!isChoosing && event.key !== "Escape") return;
  // Neither may send, or stop an answer.
  event.preventDefault();
  event.stopPropagation();
  if (isChoosing) list.current?.click();
  else close();
});
box.form?.addEventListener("submit", close);
document.addEventListener("click", ({ target }) => target === box || close());

function filter() {
  const query = /^[/／、](.*)$/.exec(box.value)?.[1].toLowerCase();
  if (query === undefined) return close();
  const has = (/** @type {string} */ text) =>
    query.split(" ").every((word) => text.toLowerCase().includes(word));
  const found = new Set([
    ...prompts.filter(({ name }) => has(name)),
    ...prompts.filter(({ name, text }) => has(name + text)),
  ]);
  list.show([...found].map(asOption));
  box.setAttribute("aria-controls", "prompt-list");
  const status = find("[role=status]", panel);
  status.textContent = found.size ? "" : (status.dataset.none ?? "");
}

function close() {
  panel.hidden = true;
  list.show([]);
  box.removeAttribute("aria-controls");
}

/** @param {Prompt} prompt */
function asOption({ name, text, by }) {
  const option = document.createElement("div");
  for (const [tag, textContent] of Object.entries({
    strong: name,
    small: by,
    span: text.slice(0, 200),
  })) {
    option.append(Object.assign(document.createElement(tag), { textContent, dir: "auto" }));
  }
  option.onclick = () => {
    close();
    box.value = text;
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return option;
}
