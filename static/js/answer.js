// A running answer on the page: applies its envelopes, and says how it is going.

import { showDiagrams } from "./blocks.js";
import { config } from "./config.js";
import { find, fromTemplate, pause } from "./dom.js";
import { backoff, follow } from "./follow.js";
import { preparePatch } from "./patch.js";
import { Reveal } from "./reveal.js";
import { StreamError } from "./sse.js";

/** @import { Envelope, Payload } from "./envelope.js" */
/**
 * @typedef {object} Host the page around the answer
 * @property {() => void} ended
 * @property {() => void} roundBegan the calls before this answer have their results
 * @property {(article: Element) => unknown} reload loads the message afresh
 */

const SILENCE_SHOWN_AFTER_SECONDS = 3;
const RELOADED = "holdfast:reloaded-for";

let resetsInARow = 0; // each reset makes a new LiveAnswer, so none of them can count

export class LiveAnswer {
  #host;
  #clock;
  #heardAt;
  #reveal;
  #trouble = "";
  /** @type {AbortController | null} */
  #following = null;

  /**
   * @param {HTMLElement} article
   * @param {Host} host
   */
  constructor(article, host) {
    this.article = article;
    this.#host = host;
    this.id = article.dataset.id ?? "";
    this.url = article.dataset.stream ?? "";
    this.#heardAt = performance.now() - Number(this.#status.dataset.silentMs ?? 0);
    this.#reveal = new Reveal(find(".parts", article));
    this.#clock = setInterval(() => this.#showStatus(), 1000);
    document.addEventListener("visibilitychange", this.#followWhileVisible);
    this.#followWhileVisible();
    this.#showStatus();
  }

  get cursor() {
    return Number(this.article.dataset.cursor);
  }

  close() {
    clearInterval(this.#clock);
    this.#reveal.finish();
    document.removeEventListener("visibilitychange", this.#followWhileVisible);
    this.#following?.abort();
  }

  /** @param {Envelope} envelope */
  apply({ kind, after, sequence, payload }) {
    const edits = this.#prepare(payload);
    this.#reveal.spread(() => edits.forEach((edit) => edit()));
    if (kind === "end") this.#end(payload.status, payload.reason);
    showDiagrams(this.article);
    this.article.dataset.cursor = String(sequence);
    this.#heardAt = performance.now();
    resetsInARow = 0;
    if (kind === "end") return;
    this.#showStatus();
    const followsCalls = !after && this.article.previousElementSibling?.querySelector(".call");
    if (followsCalls) this.#host.roundBegan();
  }

  async reset() {
    // During an upgrade, the page and the stream may keep coming from different versions.
    if (resetsInARow++) await pause(backoff(resetsInARow, config.limits));
    if (this.article.isConnected) await this.#host.reload(this.article);
  }

  /**
   * @param {string | null} reason
   * @param {number} failures
   */
  report(reason, failures) {
    if (reason) console.warn("Holdfast: stream failed", { id: this.id, reason, failures });
    const { lost, unreadable, reconnecting } = config.words;
    const lasting = reason === "connection_lost" ? lost : unreadable;
    if (failures >= config.limits.failures) this.#trouble = lasting;
    else this.#trouble = failures > 1 ? reconnecting : "";
    this.#showStatus();
  }

  // A hidden tab gives its connection back: a browser has only six to a host.
  #followWhileVisible = () => {
    this.#following?.abort();
    if (document.hidden) return;
    this.#following = new AbortController();
    this.report(null, 0);
    follow(this, config, this.#following.signal).catch((error) => this.#giveUp(error.reason));
  };

  /**
   * Nothing changes until every part's patch is known to fit.
   * @param {Payload} payload
   */
  #prepare({ parts: patches, sources }) {
    const parts = find(".parts", this.article);
    let count = parts.children.length;
    try {
      const edits = patches.map(({ index, kind, ops, facts = {} }) => {
        const isNew = index === count;
        if (isNew) count++;
        const part = isNew ? fromTemplate(`#${kind}-part`) : parts.children[index];
        within(part, `[data-part="${kind}"]`); // throws for a part of another kind
        const edit = preparePatch(within(part, "[data-body]"), ops);
        const fills = Object.entries(facts).map(([name, fact]) =>
          prepareFill(within(part, `[data-fact="${name}"]`), name, fact),
        );
        return () => {
          edit();
          fills.forEach((fill) => fill());
          if (isNew) parts.append(part);
        };
      });
      return sources ? [...edits, preparePatch(find(".sources", this.article), sources)] : edits;
    } catch {
      throw new StreamError("schema_rejected");
    }
  }

  /**
   * @param {string} status
   * @param {string | null} reason
   */
  #end(status, reason) {
    this.close();
    this.#status.remove();
    delete this.article.dataset.stream;
    delete this.article.dataset.stop;
    this.article.dataset.status = status;
    if (reason) {
      this.article.dataset.reason = reason;
      find(".note span", this.article).textContent =
        config.notes[reason] ?? config.words.unknownReason;
      find(".note", this.article).hidden = false;
    } else {
      find(".note", this.article).remove();
    }
    this.#host.ended();
  }

  /** @param {string} reason */
  #giveUp(reason) {
    const { signedOut, gone, unreadable } = config.words;
    if (reason === "protocol_changed" && sessionStorage.getItem(RELOADED) !== this.id) {
      sessionStorage.setItem(RELOADED, this.id);
      location.reload();
    }
    this.#trouble = { signed_out: signedOut, gone }[reason] ?? unreadable;
    this.#showStatus();
  }

  get #status() {
    return find(".status", this.article);
  }

  #showStatus() {
    const { waiting, seconds } = config.words;
    const silence = Math.floor((performance.now() - this.#heardAt) / 1000);
    let text = this.cursor ? "" : waiting;
    if (silence >= SILENCE_SHOWN_AFTER_SECONDS) {
      text = `${waiting} · ${seconds.replace("%s", String(silence))}`;
    }
    text = this.#trouble || text;
    if (this.#status.textContent !== text) this.#status.textContent = text;
  }
}

/**
 * @param {Element} part
 * @param {string} selector
 */
function within(part, selector) {
  return part.matches(selector) ? part : find(selector, part);
}

/**
 * @param {Element} slot
 * @param {string} name
 * @param {string} fact
 */
function prepareFill(slot, name, fact) {
  if (name === "file") {
    const url = `${slot.getAttribute("data-files")}${encodeURIComponent(fact)}/`;
    return () => {
      slot.setAttribute("href", url);
      find("img", slot).setAttribute("src", url);
    };
  }
  const text =
    name === "omissions" ? fact.replace(/\S+/g, (it) => config.omissions[it] ?? it) : fact;
  return () => void (slot.textContent = text);
}
