import { showAsFailed } from "./chips.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { queueUpload } from "./offered-files.js";
import { Refusal } from "./refusal.js";
import { request } from "./requests.js";

/** @import { Attached } from "./tab.js" */

/**
 * Uploads a file in its turn. Its chip's button cancels that, and its chip shows a failure.
 * @param {File} file
 * @param {HTMLElement} chip
 * @param {HTMLElement} input says where it goes
 * @param {(kept: Attached) => unknown} whenKept
 */
export function uploadInTurn(file, chip, input, whenKept) {
  const removal = new AbortController();
  find("button", chip).addEventListener("click", () => removal.abort());
  queueUpload(async () => {
    try {
      await whenKept(await upload(file, input, removal.signal));
    } catch (error) {
      if (removal.signal.aborted) return;
      showAsFailed(chip, error instanceof Refusal ? error.message : config.words.failed);
    }
  });
}

/**
 * @param {File} file
 * @param {HTMLElement} input
 * @param {AbortSignal} removed
 * @returns {Promise<Attached>}
 */
async function upload(file, input, removed) {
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
