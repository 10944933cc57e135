// Saves a block of code, or a table as CSV, from what the page holds.

import { cellsOf } from "./blocks.js";
import { find } from "./dom.js";

/** @type {Record<string, string>} for the languages that are not named as their files end */
const SUFFIXES = {
  bash: "sh",
  "c#": "cs",
  "c++": "cpp",
  csharp: "cs",
  golang: "go",
  javascript: "js",
  kotlin: "kt",
  latex: "tex",
  markdown: "md",
  mermaid: "mmd",
  perl: "pl",
  powershell: "ps1",
  python: "py",
  ruby: "rb",
  rust: "rs",
  shell: "sh",
  typescript: "ts",
};
const AS_NAMED =
  "c cpp css csv diff go html ini java js json jsx lua md php py r sh sql svg swift toml ts tsx xml yaml yml";

const NUMBER = /^[+-]?[\d.,]+(e[+-]?\d+)?%?$/i;
const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel misreads anything but ASCII

/** @param {HTMLElement} block */
export function save(block) {
  const table = block.querySelector("table");
  if (table) return download("table.csv", BYTE_ORDER_MARK + asCsv(cellsOf(table)));
  const language = block.dataset.language?.toLowerCase() ?? "";
  const isAsNamed = AS_NAMED.split(" ").includes(language);
  const suffix = Object.hasOwn(SUFFIXES, language)
    ? SUFFIXES[language]
    : isAsNamed
      ? language
      : "txt";
  download(`code.${suffix}`, find("pre", block).textContent);
}

/** @param {string[][]} rows */
function asCsv(rows) {
  return rows.map((cells) => `${cells.map(asField).join(",")}\r\n`).join("");
}

/** @param {string} text a spreadsheet must not take it for a formula */
function asField(text) {
  const safe = /^[=+\-@＝＋－＠]/.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return /[",;\n\t]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
