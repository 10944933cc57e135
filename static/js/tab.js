// What belongs to this tab and not to the server. This is its one owner: the page's
// fields report to it and are drawn from it, so no refresh or reload can lose it.

import { find } from "./dom.js";
import { Drafts, read, write } from "./drafts.js";

/**
 * @typedef {{ id: string, name: string, url: string, isImage: boolean } & Partial<Read>} Attached
 * @typedef {{ size: string, warning: string, textTokens: number, pictureTokens: number }} Read
 * @typedef {{ text: string, removed: string[], model: string, isOpen: boolean }} Edit
 *
 * @typedef {object} Sending a question that the server is not yet known to have stored
 * @property {string} requestId
 * @property {string} text
 * @property {string[]} [fileIds]
 * @property {string} [editOf] the question of which it is a new version
 * @property {boolean} [hasFailed] then what is typed after it rewords it
 *
 * @typedef {object} Draft
 * @property {string} text
 * @property {Attached[]} files
 * @property {string[][]} choices the filled fields of a new chat's set-up
 * @property {Record<string, Edit>} edits by their questions' ids
 * @property {Sending | null} sending
 * @property {string} model
 * @property {string | null} effort null until this tab has chosen one
 * @property {string[] | null} tools the switches that are on, likewise
 * @property {string} branch its last message's id. With none, the tab follows the newest
 */

/** @type {Draft} */
const BLANK = {
  text: "",
  files: [],
  choices: [],
  edits: {},
  sending: null,
  model: "",
  effort: null,
  tools: null,
  branch: "",
};

/** Says "sent" when a question has left the draft. */
class Tab extends EventTarget {
  #path = find("#facts").dataset.path ?? "";
  #drafts = new Drafts(this.#path);
  #state;

  constructor() {
    super();
    const picked = read(sessionStorage, this.#pickedKey);
    this.#state = /** @type {Draft} */ ({ ...BLANK, ...this.#drafts.load(), ...picked });
    this.#drafts.markOrphans().then((found) => found && this.#isBlank && location.reload());
  }

  /** @returns {Readonly<Draft>} */
  get state() {
    return this.#state;
  }

  /**
   * A pick is no work in progress, so by itself it is not left for other tabs.
   * @param {Partial<Pick<Draft, "model" | "effort" | "tools" | "branch">>} changes
   */
  pick(changes) {
    this.#state = { ...this.#state, ...changes };
    const { model, effort, tools, branch } = this.#state;
    write(sessionStorage, this.#pickedKey, { model, effort, tools, branch });
  }

  /** @param {Partial<Draft>} changes */
  update(changes) {
    this.#state = { ...this.#state, ...changes };
    this.#drafts.save(this.#isBlank ? null : this.#state);
  }

  /**
   * @param {string} questionId
   * @param {Edit | null} edit
   */
  updateEdit(questionId, edit) {
    const edits = { ...this.#state.edits };
    if (edit) edits[questionId] = edit;
    else delete edits[questionId];
    this.update({ edits });
  }

  /** The question under way is stored. Whatever was added to it meanwhile stays. */
  confirmSent() {
    const { sending, text, files, edits } = this.#state;
    if (!sending) return;
    if (sending.editOf) {
      const edit = edits[sending.editOf];
      const hasChanged = edit && edit.text !== sending.text;
      this.updateEdit(sending.editOf, hasChanged ? { ...edit, isOpen: false } : null);
    } else {
      const isSent = sending.hasFailed ? text === sending.text : text.startsWith(sending.text);
      // The user has moved on, so a reload must not go back to an edit.
      const closed = Object.entries(edits).map(([id, edit]) => [id, { ...edit, isOpen: false }]);
      this.update({
        text: isSent ? text.slice(sending.text.length) : text,
        edits: Object.fromEntries(closed),
        files: files.filter(({ id }) => !sending.fileIds?.includes(id)),
        choices: [],
      });
    }
    this.update({ sending: null });
    this.dispatchEvent(new Event("sent"));
  }

  /** @param {string} path the address that a new chat has been given */
  moveTo(path) {
    if (path === this.#path) return;
    this.#drafts.close();
    write(sessionStorage, this.#pickedKey, null);
    this.#path = path;
    this.#drafts = new Drafts(path);
    this.update({});
    this.pick({});
  }

  get #isBlank() {
    const { text, files, choices, edits } = this.#state;
    return !(text || files.length || choices.length || Object.keys(edits).length);
  }

  get #pickedKey() {
    return `holdfast:picked:${find("#sign-out").dataset.user}:${this.#path}`;
  }
}

export const tab = new Tab();
