/**
 * @typedef {"refused" | "busy" | "connection_lost" | "signed_out" | "gone"} Reason
 * "refused" is about what was asked, and "busy" about when. After "connection_lost"
 * nobody knows whether the request has taken effect.
 */

/** Why a request did not work, with a sentence for the user. */
export class Refusal extends Error {
  /**
   * @param {string} sentence
   * @param {Reason} [reason]
   * @param {number} [retryMs] how long until it lifts, if that is known
   */
  constructor(sentence, reason = "refused", retryMs = 0) {
    super(sentence);
    this.reason = reason;
    this.retryMs = retryMs;
  }
}
