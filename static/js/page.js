// The page as the server renders it. Every change ends by merging a fresh copy in.

import { addressWith, updateAddress } from "./address.js";
import { mergeChoices } from "./choices.js";
import { find } from "./dom.js";
import { clearErrors } from "./errors.js";
import { merge, swap } from "./merge.js";
import { Refusal } from "./refusal.js";
import { requestPage } from "./requests.js";
import { Running } from "./running.js";
import { Scroller } from "./scroller.js";
import { tab } from "./tab.js";

/** @import { Sending } from "./tab.js" */

const REQUEST_ID = "#composer [name=request_id]";

/** Says "shown" after each merge. */
export class Page extends EventTarget {
  #thread = find("#thread");
  #scroller = new Scroller(() => this.keepBranch());
  #running = new Running(this);
  #merges = 0; // a refresh that another merge overtakes is out of date
  #visits = 0; // under way

  constructor() {
    super();
    this.#running.update();
  }

  /** An idle tab moves on to the newest branch. One that is in use keeps to its own. */
  keepBranch() {
    const { leaf } = find("#facts").dataset;
    if (leaf !== tab.state.branch) tab.pick({ branch: leaf });
  }

  /** @param {string} stopUrl */
  isFollowing(stopUrl) {
    return this.#running.stopUrl === stopUrl;
  }

  /**
   * Posts a question, so that it is stored once however often a reply gets lost.
   * @param {string} url
   * @param {URLSearchParams} fields
   * @param {Omit<Sending, "requestId">} question
   */
  async send(url, fields, question) {
    const inDoubt = tab.state.sending;
    if (inDoubt) {
      await this.#visit(this.#currentAddress());
      if (!tab.state.sending && inDoubt.editOf === question.editOf) return;
    }
    const requestId = tab.state.sending?.requestId ?? find(REQUEST_ID).getAttribute("value") ?? "";
    fields.set("request_id", requestId);
    tab.update({ sending: { ...question, requestId } });
    try {
      await this.post(url, fields, { isQuestion: true });
    } catch (error) {
      const isInDoubt = error instanceof Refusal && error.reason === "connection_lost";
      if (!isInDoubt) tab.update({ sending: null });
      throw error;
    }
  }

  /**
   * Posts a form that asks a model, and shows the end of the page that it leads to.
   * @param {string} url
   * @param {URLSearchParams} body
   * @param {{ isQuestion?: boolean }} [options]
   */
  async post(url, body, { isQuestion } = {}) {
    this.#running.prepare();
    const html = await this.#fetchInTurn(url, { method: "POST", body });
    tab.pick({ model: body.get("model") ?? "" });
    if (isQuestion) tab.confirmSent();
    this.#showAsked(html);
  }

  /**
   * Takes in what has changed elsewhere.
   * @param {{ always?: boolean, outdated?: Element }} [options]
   */
  async refresh({ always, outdated } = {}) {
    const [merges, branch] = [this.#merges, tab.state.branch];
    const stamp = always || outdated ? "" : this.#thread.dataset.stamp;
    const { status, html } = await requestPage(this.#currentAddress(), {
      headers: stamp ? { "If-None-Match": stamp } : {},
    });
    const isOvertaken = this.#visits || merges !== this.#merges || branch !== tab.state.branch;
    if (status !== 304 && !isOvertaken) this.#takeIn(html, outdated);
  }

  /** A refresh that may fail, since the next one tries again. */
  refreshQuietly() {
    this.refresh().catch(() => {});
  }

  /** @param {HTMLAnchorElement} arrow stays under the pointer, and keeps the focus */
  async showVersion(arrow) {
    const { href, hash, rel } = arrow;
    const html = await this.#fetchInTurn(href);
    const pager = () => find(`${hash} .versions`);
    const from = arrow.closest(".versions");
    this.#scroller.keepInPlace(from?.isConnected ? from : this.#thread, () => {
      this.#showOwn(html);
      return pager();
    });
    const onward = pager().querySelector(`[rel=${rel}][href]`) ?? find("[href]", pager());
    if (onward instanceof HTMLElement) onward.focus({ preventScroll: true });
  }

  /** @param {string | URL} url */
  async showEnd(url) {
    this.#showOwn(await this.#fetchInTurn(url));
    this.#scroller.jumpToEnd();
  }

  async jumpToLatest() {
    if (hasLater()) await this.showEnd(addressWith({ at: find("#facts").dataset.leaf }));
    else this.#scroller.jumpToEnd();
    this.#scroller.focus();
  }

  async loadEarlier() {
    const first = find("article", this.#thread);
    const { id } = first.dataset;
    const html = await this.#fetchInTurn(addressWith({ at: tab.state.branch || id, before: id }));
    this.#merges++;
    this.#scroller.keepInPlace(first, () => {
      this.#thread.prepend(...find("#thread", html).children);
      swap(find("#earlier"), find("#earlier", html));
      return first;
    });
    this.keepBranch();
    this.dispatchEvent(new Event("shown"));
    if (document.activeElement === document.body) this.#scroller.focus();
  }

  async loadLater() {
    const last = find("article:last-child", this.#thread);
    const at = find("#facts").dataset.leaf;
    const html = await this.#fetchInTurn(addressWith({ at, from: last.dataset.id }));
    this.#scroller.keepInPlace(last, () => {
      this.#show(html);
      return last;
    });
    if (document.activeElement === document.body) this.#scroller.focus();
  }

  /** @param {string} href another page of the list of chats */
  async turnSidebar(href) {
    const url = new URL(location.href);
    url.searchParams.set("page", new URL(href).searchParams.get("page") ?? "");
    history.replaceState(null, "", url);
    await this.#visit(this.#currentAddress());
  }

  /** What the page now shows, and what the server must know in order to show it again. */
  #currentAddress() {
    const { branch, model, sending } = tab.state;
    const last = Number(this.#thread.lastElementChild?.getAttribute("data-id"));
    const before = hasLater() ? String(last + 1) : "";
    return addressWith({ at: branch, before, model, sent: sending?.requestId });
  }

  /** @param {URL} url */
  async #visit(url) {
    this.#takeIn(await this.#fetchInTurn(url));
  }

  /**
   * No refresh changes the page meanwhile.
   * @param {string | URL} url
   * @param {RequestInit} [options]
   */
  async #fetchInTurn(url, options) {
    this.#visits++;
    try {
      return (await requestPage(url, options)).html;
    } finally {
      this.#visits--;
    }
  }

  /**
   * @param {Document} html
   * @param {Element} [outdated]
   */
  #takeIn(html, outdated) {
    if (!find("#facts", html).hasAttribute("data-sent")) return this.#show(html, outdated);
    tab.confirmSent();
    clearErrors();
    this.#showAsked(html);
  }

  /** @param {Document} html */
  #showAsked(html) {
    // Only now: after a lost reply, the same id makes a second try harmless.
    find(REQUEST_ID).replaceWith(find(REQUEST_ID, html));
    tab.moveTo(find("#facts", html).dataset.path ?? "");
    this.#showOwn(html);
    // A jump would put another call's Allow under the pointer.
    const awaitsDecision = this.#thread.lastElementChild?.querySelector(".outcome button");
    if (!awaitsDecision) this.#scroller.jumpToEnd();
  }

  /** @param {Document} html a branch that the user has gone to */
  #showOwn(html) {
    tab.pick({ branch: find("#facts", html).dataset.leaf });
    this.#show(html);
    updateAddress();
  }

  /**
   * @param {Document} html
   * @param {Element} [outdated]
   */
  #show(html, outdated) {
    if (html.documentElement.lang !== document.documentElement.lang) location.reload();
    this.#merges++;
    mergeChoices(html);
    merge(html, outdated);
    if (tab.state.branch || hasLater()) this.keepBranch();
    this.#running.update();
    this.dispatchEvent(new Event("shown"));
  }
}

function hasLater() {
  return find("#later").hasChildNodes();
}
