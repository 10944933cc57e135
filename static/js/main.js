import { Composer } from "./composer.js";
import { enableCodeCopy } from "./copy.js";
import { find } from "./dom.js";
import { enableFootnotes } from "./footnotes.js";
import { watchLocalModel } from "./local-model.js";
import { Page } from "./page.js";
import { Scroller } from "./scroller.js";

new Composer(new Page(), new Scroller(find("[data-scroller]")));
enableCodeCopy(find("#thread"));
enableFootnotes(find("#thread"));
watchLocalModel();
