// Shows each closed mermaid fence as a picture, with its source a click away.

import { find } from "./dom.js";
import { request, withToken } from "./requests.js";

/** @type {Map<string, Promise<string>>} by source, since a patch may replace a block */
const drawn = new Map();

/** @type {WeakSet<Element>} */
const seen = new WeakSet();

/** @param {ParentNode} root */
export function drawDiagrams(root) {
  for (const block of root.querySelectorAll("[data-diagram]")) {
    if (!seen.has(block)) show(block);
  }
}

/** @param {Element} block */
async function show(block) {
  seen.add(block);
  const source = find("pre", block).textContent;
  if (!drawn.has(source)) drawn.set(source, fetchPicture(source));
  const picture = Object.assign(new Image(), { alt: find("#diagram").textContent });
  try {
    const src = await drawn.get(source);
    if (!src) return;
    await Object.assign(picture, { src }).decode();
  } catch {
    // It stays code, and the next change to the page tries again.
    drawn.delete(source);
    return void seen.delete(block);
  }
  const frame = Object.assign(document.createElement("div"), { className: "picture", tabIndex: 0 });
  frame.append(picture);
  // Only so small that its labels stay legible. Past that, it scrolls.
  picture.style.minWidth = `${picture.naturalWidth * 0.7}px`;
  // After the nodes that patches know of, so that those keep their places.
  block.append(sourceButton(), frame);
}

function sourceButton() {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.setAttribute("aria-labelledby", "show-source");
  button.ariaPressed = "false";
  button.onclick = () => (button.ariaPressed = String(button.ariaPressed === "false"));
  return button;
}

/**
 * Blank if it cannot be drawn.
 * @param {string} source
 */
async function fetchPicture(source) {
  const body = withToken({ source });
  const { status, text } = await request("/diagrams/", { method: "POST", body });
  if (status >= 400) throw new Error(`No diagram: status ${status}`);
  return status === 200 ? `data:image/svg+xml,${encodeURIComponent(text)}` : "";
}
