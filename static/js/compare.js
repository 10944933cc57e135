// The page with two versions of an answer.

import { enableBlocks } from "./blocks.js";
import { on } from "./dom.js";
import { postQuietly, withToken } from "./requests.js";
import { Watcher } from "./watching.js";

enableBlocks();
on("click", "[data-stops]", (button) =>
  postQuietly(button.formAction, withToken({})).catch(console.warn),
);
for (const side of document.querySelectorAll(".comparison > section")) new Watcher(side);
