// Uploads an export in pieces, and keeps the list of imports current while one runs.

import { config } from "./config.js";
import { find, pause } from "./dom.js";
import { swap } from "./merge.js";
import { Refusal } from "./refusal.js";
import { requestPage } from "./requests.js";

const WATCH_MS = 1000;
const TRIES = 5; // for each piece

/**
 * Gives the address of the page that follows.
 * @param {HTMLFormElement} form
 */
export async function uploadExport(form) {
  const fields = new FormData(form);
  const file = /** @type {File} */ (fields.get("file"));
  const [step, bar] = [Number(form.dataset.pieceBytes), find("progress", form)];
  const leaving = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), leaving);
  fields.set("size", String(file.size));
  try {
    for (let offset = 0; ; offset += step) {
      Object.assign(bar, { hidden: false, value: offset / (file.size || 1) });
      fields.set("offset", String(offset));
      fields.set("file", file.slice(offset, offset + step), file.name);
      const { status, url } = await send(form.action, fields);
      if (status !== 204) return url;
    }
  } finally {
    bar.hidden = true;
    leaving.abort();
  }
}

/**
 * Until the section has left the page.
 * @param {HTMLElement} section
 * @param {string} href
 */
export async function watchImports(section, href) {
  const list = find("#imports", section);
  while (list.querySelector("[data-working]")) {
    await pause(WATCH_MS);
    if (!list.checkVisibility()) return;
    const reply = await requestPage(href).catch(console.warn);
    if (reply) swap(list, find("#imports", reply.html));
  }
}

/**
 * @param {string} url
 * @param {FormData} body
 */
async function send(url, body) {
  for (let tried = 1; ; tried++) {
    try {
      const signal = AbortSignal.timeout(config.limits.uploadMs);
      return await requestPage(url, { method: "POST", body, signal });
    } catch (error) {
      const isLost = error instanceof Refusal && error.reason === "connection_lost";
      if (!isLost || tried === TRIES) throw error;
      await pause(WATCH_MS * tried);
    }
  }
}
