import { announce, find, pause } from "./dom.js";

const CONFIRMATION_MS = 1600;

/**
 * Rejects if the browser refuses.
 * @param {Element} button shows that it has worked
 * @param {string | Promise<string>} text
 * @param {string} [html] for mail and documents
 */
export async function copy(button, text, html) {
  const forms = Object.entries({ "text/plain": text, ...(html && { "text/html": html }) });
  try {
    // Safari allows a write only during the click, so it is given promises.
    const blobs = forms.map(([type, it]) => [type, (async () => new Blob([await it], { type }))()]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
  } catch {
    // There is no clipboard API over plain HTTP.
    copyByCommand(await text, html);
  }
  announce(find("#copied").textContent);
  button.classList.add("copied");
  pause(CONFIRMATION_MS).then(() => button.classList.remove("copied"));
}

/**
 * As HTML that needs no stylesheet of ours.
 * @param {Element[]} parts
 */
export function formatted(parts) {
  const all = document.createElement("div");
  all.append(...parts.map((part) => part.cloneNode(true)));
  for (const it of all.querySelectorAll("button")) it.remove();
  for (const it of all.querySelectorAll("[data-source]")) it.textContent = it.ariaLabel;
  for (const it of all.querySelectorAll("table")) {
    Object.assign(it, { border: "1", cellPadding: "6", cellSpacing: "0" });
  }
  return all.innerHTML;
}

/**
 * @param {string} text
 * @param {string} [html]
 */
function copyByCommand(text, html) {
  let copied = false;
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    if (html) event.clipboardData?.setData("text/html", html);
    event.preventDefault();
    copied = true;
  };
  // Answering the event leaves the reader's focus and selection where they are.
  document.addEventListener("copy", supply);
  document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The browser refused to copy");
}
