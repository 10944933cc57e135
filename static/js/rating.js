import { fieldsOf, postQuietly } from "./requests.js";

/**
 * The thumbs change in place, so that the pressed one keeps the focus.
 * @param {HTMLButtonElement} button
 */
export async function rate(button) {
  const url = button.formAction;
  const footer = /** @type {HTMLElement} */ (button.closest("footer"));
  const fields = fieldsOf(/** @type {HTMLFormElement} */ (button.form));
  fields.delete("content");
  await postQuietly(url, fields);

  for (const thumb of footer.querySelectorAll("button")) {
    const { rate: rating } = thumb.dataset;
    if (!rating) continue;
    const isPressed = url.endsWith(`/${rating}/`);
    thumb.ariaPressed = String(isPressed);
    thumb.formAction = new URL(`../${isPressed ? "none" : rating}/`, url).pathname;
  }
}
