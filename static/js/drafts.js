// Where unsent work is stored. Each tab has its own draft of each chat in
// sessionStorage, and leaves a copy in localStorage for when it has been closed.

import { find } from "./dom.js";

/** @import { Draft } from "./tab.js" */
/** @typedef {Draft & { key: string, savedAt?: number, isLeft?: boolean }} Copy */

const PREFIX = `holdfast:draft:${find("#sign-out").dataset.user}:`;

// A living tab holds a lock. Plain HTTP has none, so there a copy's age must tell.
const ORPHANED_MS = 600_000;

export class Drafts {
  #key;
  #copyKey;
  /** The copy that this tab's draft started from, which its next save replaces. */
  #originKey = "";
  /** @type {Copy | null} */
  #copy = null;
  #listening = new AbortController();

  /** @param {string} path the chat's */
  constructor(path) {
    this.#key = PREFIX + path;
    this.#copyKey = `${this.#key}#${Math.random().toString(36).slice(2)}`;
    const { signal } = this.#listening;
    addEventListener("storage", (event) => this.#noticeOtherTab(event), { signal });
    addEventListener("pagehide", () => this.#markAsLeft(), { signal });
    navigator.locks?.request(this.#copyKey, () => new Promise((end) => (signal.onabort = end)));
  }

  /**
   * This tab's own draft, or else the latest that another tab has left.
   * @returns {Draft | undefined}
   */
  load() {
    let own = read(sessionStorage, this.#key);
    if (own?.isLeft && !localStorage.getItem(own.key)) own = null; // another tab took it on
    const [other] = this.#copies()
      .filter((copy) => copy.isLeft ?? true) // release 0.1.0 left no mark
      .sort((a, b) => (b.savedAt ?? 0) - (a.savedAt ?? 0));
    this.#originKey = own ? (own.key ?? this.#key) : (other?.key ?? "");
    if (own) this.save(own);
    return own ?? other;
  }

  /** A crash leaves no mark on a copy, so this makes it. Says whether there was one. */
  async markOrphans() {
    const unmarked = this.#copies().filter((copy) => copy.isLeft === false);
    const held = (await navigator.locks?.query())?.held?.map(({ name }) => name);
    const orphans = unmarked.filter(
      ({ key, savedAt = 0 }) =>
        key !== this.#copyKey &&
        read(localStorage, key)?.savedAt === savedAt &&
        (held ? !held.includes(key) : Date.now() - savedAt > ORPHANED_MS),
    );
    for (const copy of orphans) write(localStorage, copy.key, { ...copy, isLeft: true });
    return orphans.length > 0;
  }

  /** @param {Draft | null} draft */
  save(draft) {
    this.#copy = draft && { ...draft, key: this.#copyKey, savedAt: Date.now(), isLeft: false };
    write(sessionStorage, this.#key, this.#copy);
    localStorage.removeItem(this.#originKey);
    write(localStorage, this.#copyKey, this.#copy);
    this.#originKey = "";
  }

  close() {
    this.save(null);
    this.#listening.abort();
  }

  /** @param {StorageEvent} event */
  #noticeOtherTab({ key, newValue }) {
    if (key === null) {
      // The user has signed out there.
      sessionStorage.clear();
      this.#copy = null;
    } else if (key === this.#copyKey && !newValue) {
      // It took our draft for a closed tab's, or is a duplicate of this tab.
      write(localStorage, key, this.#copy);
    }
  }

  #markAsLeft() {
    if (this.#copy && localStorage.getItem(this.#copyKey)) {
      write(localStorage, this.#copyKey, { ...this.#copy, isLeft: true });
      write(sessionStorage, this.#key, { ...this.#copy, isLeft: true });
    }
  }

  /** @returns {Copy[]} */
  #copies() {
    return keysUnder(localStorage, this.#key).map((key) => ({ ...read(localStorage, key), key }));
  }
}

/** @param {string} path a chat that has been deleted */
export function dropDrafts(path) {
  for (const store of [sessionStorage, localStorage]) {
    for (const key of keysUnder(store, PREFIX + path)) store.removeItem(key);
  }
}

/**
 * @param {Storage} store
 * @param {string} key
 */
export function read(store, key) {
  return JSON.parse(store.getItem(key) ?? "null");
}

/**
 * @param {Storage} store
 * @param {string} key
 * @param {object | null} value
 */
export function write(store, key, value) {
  try {
    if (value) store.setItem(key, JSON.stringify(value));
    else store.removeItem(key);
  } catch {
    // Past the quota it is still on the page, and no stale copy must remain.
    store.removeItem(key);
  }
}

/**
 * @param {Storage} store
 * @param {string} chatKey
 */
function keysUnder(store, chatKey) {
  return Object.keys(store).filter((key) => key.split("#")[0] === chatKey);
}
