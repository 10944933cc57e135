// The page that a link opens.

import { enableBlocks } from "./blocks.js";
import { find, on } from "./dom.js";
import { Scroller, hasLater } from "./scroller.js";
import { Watcher } from "./watching.js";

enableBlocks();
new Watcher(find("#shared"));

const scroller = new Scroller(() => {});
// It is read from its top, unless it is running or the reader has paged back to it.
const isPagingBack = new URLSearchParams(location.search).has("before");
if (!(document.querySelector("[data-stream], :target") || isPagingBack))
  find("[data-scroller]").scrollTop = 0;
on("click", "#latest", () => {
  if (hasLater()) location.assign(`${location.pathname}#later`);
  else scroller.jumpToEnd();
});
