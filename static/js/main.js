import { onPress } from "./actions.js";
import { returnToBranch } from "./address.js";
import { enableBlocks, showDiagrams } from "./blocks.js";
import { watchChanges } from "./changes.js";
import { enableChoices } from "./choices.js";
import { Composer } from "./composer.js";
import { find } from "./dom.js";
import { guardAgainstDoubleClicks } from "./double-clicks.js";
import { enableKeys } from "./keys.js";
import { enableMessageActions } from "./messages.js";
import { Page } from "./page.js";
import { enablePickers } from "./pickers.js";
import { load } from "./requests.js";
import "./sign-out.js";

const dialog = () => import("./dialog.js");
const navigation = () => import("./navigation.js");
const sidebar = () => import("./sidebar.js");

/**
 * Each control, and the module and function that it loads when it is first pressed.
 * @type {[string, () => Promise<any>, string][]}
 */
const PRESSES = [
  ["a[data-dialog]", dialog, "openDialog"],
  ["[data-share]", dialog, "postForDialog"],
  [".versions a[rel][href]", navigation, "showVersion"],
  ["#elsewhere a", navigation, "showEnd"],
  ["#earlier a", navigation, "loadEarlier"],
  ["#later a", navigation, "loadLater"],
  ["#latest", navigation, "jumpToLatest"],
  ["#chats .more", sidebar, "loadMore"],
  ["[data-collapse]", sidebar, "toggle"],
  ["[data-menu]", () => import("./chat-menu.js"), "openMenu"],
];

if (!returnToBranch()) start();

// A page that the browser kept for Back remembers a draft that may since have changed.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function start() {
  const page = new Page();
  enableChoices(page);
  enablePickers();
  enableKeys(new Composer(page));
  guardAgainstDoubleClicks();
  enableMessageActions(page);
  enableBlocks();
  watchChanges(page);
  showShares();
  page.addEventListener("shown", () => showDiagrams(document));
  page.addEventListener("shown", showShares);
  find("#models").addEventListener("input", showShares);

  for (const [selector, importModule, name] of PRESSES) {
    onPress(selector, async (control) => (await load(importModule))[name](page, control));
  }
  const chats = find("#chats");
  chats.addEventListener("scroll", () => {
    const isNearEnd = chats.scrollHeight - chats.scrollTop < 1.5 * chats.clientHeight;
    if (isNearEnd) sidebar().then(({ loadOlder }) => loadOlder(page), console.warn);
  });
  if (document.querySelector("#add-files")) {
    import("./project-files.js").then(({ enableProjectFiles }) => enableProjectFiles(page));
  }
  if (document.querySelector("#local-model:not([data-state=ready])")) {
    import("./local-model.js").then(({ watchLocalModel }) => watchLocalModel());
  }
  // The word that a search has found may be in one of these.
  for (const block of document.querySelectorAll(":target [data-part=text] details")) {
    block.setAttribute("open", "");
  }
  chats.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function showShares() {
  if (!document.querySelector("[data-text-tokens]")) return;
  import("./chips.js").then((chips) => chips.showShares(), console.warn);
}
