// The API keys in the settings, where those are a page by themselves and not a dialog.

import { copy } from "./copy.js";

const copier = document.querySelector("[data-copies]");
copier?.addEventListener("click", () => copy(copier, copier.getAttribute("data-copies") ?? ""));

// A second click would abandon the first one's reply, which alone holds the key.
document.getElementById("make-key")?.addEventListener("click", (event) => {
  if (event.detail > 1) event.preventDefault();
});
