// The test of a provider may take half a minute, so its button says that it has begun.

import { find } from "./dom.js";

const button = find("#connect [data-busy]");
const idle = button.textContent;

find("#connect").addEventListener("submit", () => (button.textContent = button.dataset.busy ?? ""));
addEventListener("pageshow", () => (button.textContent = idle));
