// Keeps the note on the local model current while it downloads and loads.

import { find, pause } from "./dom.js";

const INTERVAL_MS = 1000;

export async function watchLocalModel() {
  for (let note; (note = document.getElementById("local-model")); await pause(INTERVAL_MS)) {
    if (note.dataset.state === "ready") return;
    if (document.hidden) continue;
    try {
      const html = await (await fetch(note.dataset.url ?? "")).text();
      const fresh = find("#local-model", new DOMParser().parseFromString(html, "text/html"));
      if (!fresh.isEqualNode(note)) note.replaceWith(fresh);
    } catch {
      // The server is away for now, and the next round asks again.
    }
  }
}
