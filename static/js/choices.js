// The composer's model and effort, and a new chat's set-up: drawn from the tab, and reported to it.

import { takeFromAddress } from "./address.js";
import { config } from "./config.js";
import { find } from "./dom.js";
import { swap } from "./merge.js";
import { enableSwitches, mergeSwitches } from "./switches.js";
import { tab } from "./tab.js";

/** @import { Page } from "./page.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @param {Page} page */
export function enableChoices(page) {
  // An admin comes back from connecting a model in order to use it.
  if (takeFromAddress("connected")) tab.pick({ model: modelMenu()?.value ?? "" });
  showModel();
  enableSwitches();
  find("#models").addEventListener("input", () => {
    page.keepBranch();
    tab.pick({ model: modelMenu()?.value });
    tab.update({});
    showEffort();
  });
  effortMenu().addEventListener("input", () => {
    tab.pick({ effort: effortMenu().value });
    tab.update({});
  });

  const sheet = document.getElementById("setup");
  if (!sheet) return;
  showSetup(sheet);
  sheet.addEventListener("input", () => {
    const filled = fieldsIn(sheet).filter(({ value }) => value);
    tab.update({ choices: filled.map(({ name, value }) => [name, value]) });
    sheet.classList.toggle("is-set", filled.length > 0);
  });
}

/**
 * The server says what is on offer, and the tab which of those is chosen.
 * @param {Document} fresh
 */
export function mergeChoices(fresh) {
  if (!fresh.getElementById("setup")) document.getElementById("setup")?.remove();
  const [shown, offered] = [find("#models"), find("#models", fresh)];
  if (modelKeys(shown) !== modelKeys(offered)) swap(shown, offered);
  effortMenu().dataset.stored = find("#effort", fresh).dataset.stored;
  showModel();
  mergeSwitches(fresh);
}

/** Whether the menu shows another model than the tab's, which is no longer on offer. */
export function isModelWithdrawn() {
  const menu = modelMenu();
  return menu !== null && menu.value !== tab.state.model;
}

function showModel() {
  const menu = modelMenu();
  if (!menu) return showEffort();
  const saved = Object.fromEntries(tab.state.choices).model; // by release 0.1.0
  const model = tab.state.model || saved || menu.value;
  if ([...menu.options].some(({ value }) => value === model)) menu.value = model;
  tab.pick({ model });
  showEffort();
}

function showEffort() {
  const menu = effortMenu();
  const efforts = ["", ...(modelMenu()?.selectedOptions[0].dataset.efforts?.split(" ") ?? [])];
  if (efforts.join() !== [...menu.options].map(({ value }) => value).join()) {
    menu.replaceChildren(...efforts.map((effort) => new Option(config.efforts[effort], effort)));
  }
  const saved = Object.fromEntries(tab.state.choices).reasoning_effort; // by release 0.1.0
  const wanted = tab.state.effort ?? saved ?? menu.dataset.stored;
  menu.value = efforts.includes(wanted) ? wanted : "";
  menu.hidden = menu.disabled = efforts.length === 1;
}

function effortMenu() {
  return /** @type {HTMLSelectElement} */ (find("#effort"));
}

function modelMenu() {
  return /** @type {HTMLSelectElement | null} */ (document.querySelector("#models select"));
}

/** @param {Element} region */
function modelKeys(region) {
  return [...region.querySelectorAll("option")]
    .map(({ value, text, dataset }) => JSON.stringify([value, text, { ...dataset }]))
    .join();
}

/** @param {HTMLElement} sheet */
function showSetup(sheet) {
  for (const [name, value] of tab.state.choices) {
    const field = fieldsIn(sheet).find((field) => field.name === name);
    if (!field || !value) continue;
    field.value = value;
    field.closest("details")?.setAttribute("open", "");
    sheet.classList.add("is-set");
  }
}

/** @param {HTMLElement} root */
function fieldsIn(root) {
  return /** @type {Field[]} */ ([...root.querySelectorAll("input, select, textarea")]);
}
