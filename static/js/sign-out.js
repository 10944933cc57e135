// The next person at this browser must find no drafts.

import { find } from "./dom.js";

find("#sign-out").addEventListener("submit", () => {
  sessionStorage.clear();
  localStorage.clear();
});
