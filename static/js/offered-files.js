// Takes files by button, paste or drop, and loads the code that deals with them.

import { showRefusal } from "./actions.js";
import { find } from "./dom.js";
import { clearErrors } from "./errors.js";
import { load } from "./requests.js";
import { tab } from "./tab.js";

/** @type {Promise<unknown>} */
let uploads = Promise.resolve();
let loading = uploads;
let failures = 0;

export function acceptFiles() {
  const input = /** @type {HTMLInputElement} */ (find("#composer input[type=file]"));
  if (tab.state.files.length) add([]);
  find("#attach").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    add([...(input.files ?? [])]);
    input.value = "";
  });
  find("#composer").addEventListener("paste", paste);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, drag);
  }
}

/** @param {() => Promise<void>} upload runs in its turn, for a message or for a project */
export function queueUpload(upload) {
  uploads = uploads.then(upload);
}

export function noteFailure() {
  failures++;
}

/** Waits for the uploads under way, and says whether all of them worked. */
export async function uploadsSettled() {
  const before = failures;
  await loading;
  await uploads;
  return before === failures;
}

/** @param {File[]} files */
function add(files) {
  clearErrors();
  // After the last, since imports may end in any order.
  loading = Promise.all([load(() => import("./attachments.js")), loading]).then(
    ([{ attachments }]) => attachments.add(files),
    (error) => {
      noteFailure();
      showRefusal(error);
    },
  );
}

/** @param {ClipboardEvent} event */
function paste(event) {
  const data = event.clipboardData;
  // Spreadsheets copy a picture of their cells along with the text.
  const isText = ["text/plain", "text/html"].every((type) => data?.types.includes(type));
  if (!data?.files.length || isText) return;
  event.preventDefault();
  add([...data.files]);
}

/** @param {DragEvent} event */
function drag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  find("#composer").classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") add([...event.dataTransfer.files]);
}
