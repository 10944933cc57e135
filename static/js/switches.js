// Search and tools. Until this tab has switched one, they are as the server has them.

import { find, fromTemplate } from "./dom.js";
import { tab } from "./tab.js";

let drawnFrom = "";

export function enableSwitches() {
  drawnFrom = find("#switches").innerHTML;
  // A draft of release 0.1.0 names single tools.
  const drafted = tab.state.choices.filter(([name]) => name === "tools").map(([, tool]) => tool);
  if (drafted.length && !tab.state.tools) {
    const values = boxes().map(({ value }) => value);
    tab.pick({ tools: drafted.map((it) => values.find((value) => it.startsWith(value)) ?? it) });
  }
  showSwitches();
  find("#switches").addEventListener("input", () => {
    tab.pick({ tools: switchedOn() });
    tab.update({});
  });
  tab.addEventListener("sent", () => find("#all-tools").removeAttribute("open"));
}

/** @param {Document} fresh */
export function mergeSwitches(fresh) {
  const [shown, offered] = [find("#switches"), find("#switches", fresh)];
  // Once the server has them too, a later change in another tab counts here.
  const stored = [...offered.querySelectorAll("[checked]")].map((it) => it.getAttribute("value"));
  if (String(stored) === String(tab.state.tools)) tab.pick({ tools: null });
  if (offered.innerHTML === drawnFrom) return;
  drawnFrom = offered.innerHTML;
  const focused = shown.querySelector("input:focus")?.getAttribute("value");
  find("details", offered).toggleAttribute("open", find("details", shown).hasAttribute("open"));
  shown.replaceChildren(...offered.childNodes);
  showSwitches();
  boxes()
    .find(({ value }) => value === focused)
    ?.focus();
}

/**
 * Whichever form asks the model, it is with the switches that are in sight.
 * @param {URLSearchParams} fields
 */
export function addSwitches(fields) {
  if (fields.has("switches")) return;
  fields.set("switches", "1");
  for (const value of switchedOn()) fields.append("tools", value);
}

function showSwitches() {
  for (const value of tab.state.tools ?? []) {
    if (!boxes().some((box) => box.value === value)) addAbsent(value);
  }
  for (const box of boxes()) box.checked = tab.state.tools?.includes(box.value) ?? box.checked;
}

/** @param {string} value what is no longer on offer must not drop out unseen */
function addAbsent(value) {
  const label = fromTemplate("#absent-switch");
  find("input", label).setAttribute("value", value);
  find("span span", label).textContent = value.replace(/__$/, "");
  find("#no-tools").before(label);
}

function switchedOn() {
  return boxes().flatMap(({ checked, value }) => (checked ? [value] : []));
}

function boxes() {
  return /** @type {HTMLInputElement[]} */ ([
    ...document.querySelectorAll("#switches [name=tools]"),
  ]);
}
