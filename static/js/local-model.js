// Keeps the note on the local model current while it downloads and loads.

import { find, pause } from "./dom.js";
import { requestPage } from "./requests.js";

const INTERVAL_MS = 1000;

export async function watchLocalModel() {
  while (find("#local-model").dataset.state !== "ready") {
    if (!document.hidden) await update(find("#local-model"));
    await pause(INTERVAL_MS);
  }
}

/** @param {HTMLElement} note */
async function update(note) {
  try {
    const { html } = await requestPage(note.dataset.url ?? "");
    const fresh = find("#local-model", html);
    if (!fresh.isEqualNode(note)) note.replaceWith(fresh);
  } catch {
    // The server is away for now, and the next round asks again.
  }
}
