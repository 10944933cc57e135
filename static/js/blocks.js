// What works inside an answer: the buttons of code and tables, footnotes, and diagrams.

import { copy, formatted } from "./copy.js";
import { find, on } from "./dom.js";

export function enableBlocks() {
  const { style } = document.documentElement;
  for (const label of find("#labels").children) {
    style.setProperty(`--${label.id}`, JSON.stringify(label.textContent));
  }
  on("click", ".prose [aria-labelledby=copy-code]", copyBlock);
  on("click", ".prose [aria-labelledby^=save-]", async (button) => {
    (await import("./saving.js")).save(button.parentElement);
  });
  on("click", ".prose a[data-note]", goToNote);
  showDiagrams(document);
}

/** @param {ParentNode} root */
export function showDiagrams(root) {
  if (!root.querySelector("[data-diagram]")) return;
  import("./diagrams.js").then(({ drawDiagrams }) => drawDiagrams(root), console.warn);
}

/** @param {HTMLTableElement} table */
export function cellsOf(table) {
  return [...table.rows].map((row) => [...row.cells].map((cell) => cell.innerText.trim()));
}

/** @param {HTMLElement} button */
function copyBlock(button) {
  const block = find(":scope > :is(pre, table)", /** @type {Element} */ (button.parentElement));
  // A final newline would run the command as it is pasted into a terminal.
  if (!(block instanceof HTMLTableElement))
    return copy(button, block.textContent.replace(/\n$/, ""));
  const lines = cellsOf(block).map((cells) =>
    cells.map((it) => it.replace(/\s+/g, " ")).join("\t"),
  );
  return copy(button, lines.join("\n"), formatted([block]));
}

/**
 * Notes have no ids, since every answer on the page may have its own note 1.
 * @param {HTMLElement} mark
 */
function goToNote(mark) {
  const label = CSS.escape(mark.dataset.note ?? "");
  const note = mark.closest(".prose")?.querySelector(`.footnote[data-note="${label}"]`);
  if (note instanceof HTMLElement) note.focus();
}
