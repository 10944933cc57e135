import { config } from "./config.js";
import { find } from "./dom.js";
import { Refusal } from "./refusal.js";
import { request } from "./requests.js";

/** @import { Attached } from "./tab.js" */

/**
 * @param {File} file
 * @param {string} url
 * @param {AbortSignal} removed
 * @returns {Promise<{ kept: Attached, warning: string }>}
 */
export async function upload(file, url, removed) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", find("#composer [name^=csrf]").getAttribute("value") ?? "");
  body.set("file", file);
  const signal = AbortSignal.any([removed, AbortSignal.timeout(config.limits.uploadMs)]);
  const reply = await request(url, { method: "POST", body, signal });
  if (reply.status === 413) throw new Refusal(config.words.fileTooLarge);
  const result = JSON.parse(reply.text);
  if (result.error) throw new Refusal(result.error);
  return { kept: result.file, warning: result.doubt };
}
