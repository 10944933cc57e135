import { config } from "./config.js";
import { find } from "./dom.js";
import { Refusal } from "./refusal.js";
import { request } from "./requests.js";

/** @import { Attached } from "./tab.js" */

/**
 * @param {File} file
 * @param {HTMLElement} input says where it goes
 * @param {AbortSignal} removed
 * @returns {Promise<Attached>}
 */
export async function upload(file, input, removed) {
  if (file.size > config.fileBytes) throw new Refusal(config.words.fileTooLarge);
  const { url = "", project } = input.dataset;
  const body = new FormData();
  body.set("csrfmiddlewaretoken", find("#composer [name^=csrf]").getAttribute("value") ?? "");
  if (project) body.set("project", project);
  body.set("file", file);
  const signal = AbortSignal.any([removed, AbortSignal.timeout(config.limits.uploadMs)]);
  const reply = await request(url, { method: "POST", body, signal });
  if (reply.status === 413) throw new Refusal(config.words.fileTooLarge);
  const result = JSON.parse(reply.text);
  if (result.error) throw new Refusal(result.error);
  return { ...result.file, warning: result.doubt };
}
