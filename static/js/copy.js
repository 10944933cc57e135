import { config } from "./config.js";
import { announce, pause } from "./dom.js";

const CONFIRMATION_MS = 1600;

/**
 * Makes every code block's button inside `container` work, later ones too.
 * Its `data-copy-label` and `data-copied-label` translate the button's name.
 * @param {Element} container
 */
export function enableCodeCopy(container) {
  for (const name of ["copy-label", "copied-label"]) {
    const label = container.getAttribute(`data-${name}`);
    if (label && container instanceof HTMLElement) {
      container.style.setProperty(`--${name}`, JSON.stringify(label));
    }
  }
  container.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.matches(".prose .code > button")) copyCode(target);
  });
}

/**
 * Rejects if the browser refuses.
 * @param {string | Promise<string>} text
 * @param {Element} button shows that it has worked
 * @returns {Promise<void>}
 */
export async function copyText(text, button) {
  try {
    // Safari allows a write only during the click, so it is given a promise.
    const blob = Promise.resolve(text).then((words) => new Blob([words], { type: "text/plain" }));
    blob.catch(() => {});
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch {
    // There is no clipboard API over plain HTTP.
    copyByCommand(await text);
  }
  announce(config.words.copied);
  button.classList.add("copied");
  pause(CONFIRMATION_MS).then(() => button.classList.remove("copied"));
}

/** @param {Element} button */
async function copyCode(button) {
  const code = button.nextElementSibling?.textContent ?? "";
  // A final newline would run the command as it is pasted into a terminal.
  await copyText(code.replace(/\n$/, ""), button);
}

/** @param {string} text */
function copyByCommand(text) {
  let copied = false;
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    copied = true;
  };
  // Answering the event leaves the reader's focus and selection where they are.
  document.addEventListener("copy", supply);
  document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser refused to copy");
}
