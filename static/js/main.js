import { act } from "./actions.js";
import { returnToBranch } from "./address.js";
import { watchChanges } from "./changes.js";
import { enableChoices } from "./choices.js";
import { Composer } from "./composer.js";
import { enableCodeCopy } from "./copy.js";
import { find, on } from "./dom.js";
import { enableFootnotes } from "./footnotes.js";
import { enableKeys } from "./keys.js";
import { enableMessageActions } from "./messages.js";
import { Page } from "./page.js";
import { load } from "./requests.js";
import "./sign-out.js";

if (!returnToBranch()) start();

function start() {
  const page = new Page();
  enableChoices();
  enableKeys(new Composer(page));
  enableMessageActions(page);
  enableCodeCopy(find("#thread"));
  enableFootnotes(find("#thread"));
  watchChanges(page);

  on("click", "a[data-dialog]", (link) => {
    act("dialog", async () => {
      const { openDialog } = await load(() => import("./dialog.js"));
      await openDialog(page, link);
    });
  });
  if (document.querySelector("#local-model:not([data-state=ready])")) {
    import("./local-model.js").then(({ watchLocalModel }) => watchLocalModel());
  }
  document.querySelector("#chats [aria-current]")?.scrollIntoView({ block: "nearest" });
}
