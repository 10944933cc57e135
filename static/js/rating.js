import { find } from "./dom.js";
import { fieldsOf, postQuietly } from "./requests.js";

/**
 * The thumbs change in place, so that the pressed one keeps the focus.
 * @param {HTMLElement} answer
 * @param {string} url that of the pressed thumb
 */
export async function rate(answer, url) {
  const fields = fieldsOf(find("#composer"));
  fields.delete("content");
  await postQuietly(url, fields);

  for (const thumb of find("footer", answer).querySelectorAll("button")) {
    const { rate: rating } = thumb.dataset;
    if (!rating) continue;
    const isPressed = url.endsWith(`/${rating}/`);
    thumb.ariaPressed = String(isPressed);
    thumb.formAction = new URL(`../${isPressed ? "none" : rating}/`, url).pathname;
  }
}
