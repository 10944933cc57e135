import { onPress } from "./actions.js";
import { returnToBranch } from "./address.js";
import { watchChanges } from "./changes.js";
import { showShares } from "./chips.js";
import { enableChoices } from "./choices.js";
import { Composer } from "./composer.js";
import { enableCodeCopy } from "./copy.js";
import { find } from "./dom.js";
import { guardAgainstDoubleClicks } from "./double-clicks.js";
import { enableFootnotes } from "./footnotes.js";
import { enableKeys } from "./keys.js";
import { enableMessageActions } from "./messages.js";
import { enableModelMenus } from "./model-menus.js";
import { enableNavigation } from "./navigation.js";
import { Page } from "./page.js";
import { load } from "./requests.js";
import "./sign-out.js";

if (!returnToBranch()) start();

// A page that the browser kept for Back remembers a draft that may since have changed.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function start() {
  const page = new Page();
  enableChoices(page);
  enableModelMenus();
  enableKeys(new Composer(page));
  guardAgainstDoubleClicks();
  enableMessageActions(page);
  enableNavigation(page);
  enableCodeCopy(find("#thread"));
  enableFootnotes(find("#thread"));
  watchChanges(page);
  showShares();
  page.addEventListener("shown", showShares);
  find("#models").addEventListener("input", showShares);

  onPress("a[data-dialog]", async (link) => {
    const { openDialog } = await load(() => import("./dialog.js"));
    await openDialog(page, link);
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
  document.querySelector("#chats [aria-current]")?.scrollIntoView({ block: "nearest" });
}
