// Applies the edits that streaming/markdown/patches.py describes.

/** @typedef {[path: number[], drop: number, text: string]} TextOp */
/** @typedef {[path: number[], index: number, count: number, html: string]} SpliceOp */
/** @typedef {TextOp | SpliceOp} Op */

/** @type {WeakSet<Element>} */
const normalized = new WeakSet();

/**
 * @param {unknown} ops
 * @returns {ops is Op[]}
 */
export function isPatch(ops) {
  return Array.isArray(ops) && ops.every(isOp);
}

/**
 * Checks every edit first, so that a patch applies whole or not at all.
 * @param {Element} root
 * @param {Op[]} ops
 * @returns {() => void}
 */
export function preparePatch(root, ops) {
  if (!normalized.has(root)) {
    // An HTML parser may split a long text into several nodes.
    root.normalize();
    normalized.add(root);
  }
  const edits = ops.map((op) => {
    const node = op[0].reduce(childAt, root);
    return op.length === 3 ? prepareText(node, op) : prepareSplice(node, op);
  });
  return () => {
    const reselect = noteSelection(root);
    edits.forEach((edit) => edit());
    reselect?.();
  };
}

/**
 * Words get new nodes when they are recoloured, or turn out to be a heading.
 * @param {Element} root
 */
function noteSelection(root) {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || range.collapsed || !root.contains(range.commonAncestorContainer)) return;
  const words = String(range);
  const before = range.cloneRange();
  before.setStart(root, 0);
  const start = String(before).length - words.length;
  return () => {
    if (String(range).startsWith(words)) return;
    // Markup that resolves only shortens the text.
    const found = root.textContent.lastIndexOf(words, start);
    if (found < 0) return;
    selection?.setBaseAndExtent(...pointAt(root, found), ...pointAt(root, found + words.length));
  };
}

/**
 * @param {Element} root
 * @param {number} offset
 * @returns {[Node, number]}
 */
function pointAt(root, offset) {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()) instanceof Text; offset -= text.length) {
    if (offset <= text.length) return [text, offset];
  }
  return [root, 0];
}

/** @param {unknown} op */
function isOp(op) {
  if (!Array.isArray(op) || (op.length !== 3 && op.length !== 4)) return false;
  return (
    Array.isArray(op[0]) &&
    op[0].every(isIndex) &&
    op.slice(1, -1).every(isIndex) &&
    typeof op.at(-1) === "string"
  );
}

/** @param {unknown} value */
function isIndex(value) {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

/**
 * @param {Node} node
 * @param {TextOp} op
 */
function prepareText(node, [, drop, text]) {
  if (!(node instanceof Text) || drop > node.length) throw misfit();
  // Unlike setting `data`, this leaves a selection in the earlier text alone.
  return () => node.replaceData(node.length - drop, drop, text);
}

/**
 * @param {Node} parent
 * @param {SpliceOp} op
 */
function prepareSplice(parent, [, index, count, html]) {
  if (!(parent instanceof Element) || index + count > parent.childNodes.length) throw misfit();
  const removed = Array.from({ length: count }, (_, n) => parent.childNodes[index + n]);
  const next = parent.childNodes.item(index + count);
  // A template parses rows and cells without their table.
  const template = document.createElement("template");
  template.innerHTML = html;
  return () => {
    removed.forEach((node) => node.remove());
    parent.insertBefore(template.content, next);
  };
}

/**
 * @param {Node} parent
 * @param {number} index
 * @returns {Node}
 */
function childAt(parent, index) {
  const child = parent.childNodes.item(index);
  if (!child) throw misfit();
  return child;
}

function misfit() {
  return new RangeError("The patch does not fit the page");
}
