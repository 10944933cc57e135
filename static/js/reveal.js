// Shows each patch's new text in two steps, so that ten patches a second look like twenty.
// Its second half is only painted late, under a transparent highlight. The DOM is whole at
// once, so the cursor, a selection and a screen reader know nothing of this.

const FLOWING_MS = 250; // after a longer wait, the model has paused or the page is catching up
const LEAST_BYTES = 8; // about two tokens in any script, and one is not worth a second frame

// Forced colours would paint the highlight as a selection.
const isWanted = matchMedia("(prefers-reduced-motion: no-preference) and (forced-colors: none)");
const utf8 = new TextEncoder();

export class Reveal {
  #root;
  #patchedAt = -Infinity;
  #timer = 0;
  /** @type {StaticRange | null} */
  #unshown = null;

  /** @param {Element} root holds the text that patches add to */
  constructor(root) {
    this.#root = root;
  }

  /** @param {() => void} patch is applied before this returns */
  spread(patch) {
    this.finish();
    const now = performance.now();
    const interval = now - this.#patchedAt;
    this.#patchedAt = now;
    if (interval > FLOWING_MS || !isWanted.matches || !CSS.highlights) return patch();

    const before = this.#root.textContent.trimEnd();
    patch();
    const after = this.#root.textContent;
    // Anything but a plain addition might hide words that have been seen.
    const added = after.startsWith(before) ? after.slice(before.length) : "";
    if (utf8.encode(added).length < LEAST_BYTES) return;
    this.#hide(lastCharacters(this.#root, Math.floor(added.length / 2)), interval / 2);
  }

  /** Shows at once whatever is held back. */
  finish() {
    clearTimeout(this.#timer);
    if (this.#unshown) CSS.highlights.delete("unshown");
    this.#unshown = null;
  }

  /**
   * @param {StaticRange} range
   * @param {number} ms
   */
  #hide(range, ms) {
    if (range.startContainer.parentElement?.closest("details:not([open])")) return;
    this.#unshown = range;
    CSS.highlights.set("unshown", new Highlight(range));
    this.#timer = setTimeout(() => this.finish(), ms);
  }
}

/**
 * @param {Element} root
 * @param {number} count fewer than it holds
 */
function lastCharacters(root, count) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const last = /** @type {Text} */ (texts.lastChild());
  let first = last;
  while (count > first.length) {
    count -= first.length;
    first = /** @type {Text} */ (texts.previousNode());
  }
  return new StaticRange({
    startContainer: first,
    startOffset: first.length - count,
    endContainer: last,
    endOffset: last.length,
  });
}
