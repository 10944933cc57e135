// The page that a link opens.

import { enableBlocks } from "./blocks.js";
import { find } from "./dom.js";
import { watch } from "./watching.js";

enableBlocks();
watch(find("#branch"));
