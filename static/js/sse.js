// Server-sent events. `streaming/sse.py` is this decoder's twin.

/** @import { Limits } from "./config.js" */
/** @typedef {{ event: string, data: string }} SseRecord */

const LF = 10;
const CR = 13;

export class StreamError extends Error {
  /** @param {string} reason */
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

/** Turns bytes, cut anywhere, into records. It checks its limits before it holds more. */
export class Decoder {
  #limits;
  #utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  #atStart = true;
  #afterCr = false; // a CRLF may be split between two chunks
  #line = "";
  #lineBytes = 0;
  #event = "";
  /** @type {string[]} */
  #data = [];
  #recordBytes = 0;
  #recordChars = 0;

  /** @param {Limits} limits */
  constructor(limits) {
    this.#limits = limits;
  }

  /** Bytes held for an unfinished record. At the end, any mean a cut stream. */
  get carry() {
    return this.#recordBytes + this.#lineBytes;
  }

  /**
   * Yields the chunk's records one per demand. Exhaust it before the next feed.
   * @param {Uint8Array} chunk
   * @returns {Generator<SseRecord>}
   */
  *feed(chunk) {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      const secondHalf = this.#afterCr && byte === LF;
      this.#afterCr = byte === CR;
      if (byte !== LF && byte !== CR) continue;
      const piece = chunk.subarray(start, at);
      start = at + 1;
      if (secondHalf) continue;
      this.#hold(piece, true);
      const record = this.#endLine();
      if (record) yield record;
    }
    this.#hold(chunk.subarray(start), false);
  }

  /**
   * @param {Uint8Array} piece
   * @param {boolean} endsLine
   */
  #hold(piece, endsLine) {
    const { recordBytes, recordChars, carryBytes } = this.#limits;
    if (this.carry + piece.length > recordBytes) throw new StreamError("oversized_record");
    if (this.#lineBytes + piece.length > carryBytes) throw new StreamError("oversized_record");
    let text;
    try {
      text = this.#utf8.decode(piece, { stream: !endsLine });
    } catch {
      throw new StreamError("invalid_utf8");
    }
    if (this.#recordChars + this.#line.length + text.length > recordChars) {
      throw new StreamError("oversized_record");
    }
    this.#line += text;
    this.#lineBytes += piece.length;
  }

  #endLine() {
    const line = this.#atStart ? this.#line.replace(/^\ufeff/, "") : this.#line;
    const bytes = this.#lineBytes;
    this.#atStart = false;
    this.#line = "";
    this.#lineBytes = 0;
    if (!line) return this.#endRecord();

    const [field] = line.split(":", 1);
    const value = line.slice(field.length + 1).replace(/^ /, "");
    if (field === "data") this.#data.push(value);
    else if (field === "event") this.#event = value;
    else return null;
    this.#recordBytes += bytes;
    this.#recordChars += line.length;
    return null;
  }

  #endRecord() {
    const event = this.#event || "message";
    const data = this.#data;
    this.#event = "";
    this.#data = [];
    this.#recordBytes = this.#recordChars = 0;
    return data.length ? { event, data: data.join("\n") } : null;
  }
}

/**
 * One record per demand: nothing is read while the last chunk still holds one.
 * @param {ReadableStream<Uint8Array>} body
 * @param {Limits} limits
 * @param {() => void} [onBytes] called for heartbeats too
 * @returns {AsyncGenerator<SseRecord>}
 */
export async function* records(body, limits, onBytes) {
  const reader = body.getReader();
  const decoder = new Decoder(limits);
  let count = 0;
  let bytes = 0;
  try {
    for (let read; !(read = await reader.read()).done;) {
      onBytes?.();
      bytes += read.value.length;
      if (bytes > limits.totalBytes) throw new StreamError("oversized_stream");
      for (const record of decoder.feed(read.value)) {
        if (++count > limits.records) throw new StreamError("oversized_stream");
        yield record;
      }
    }
    if (decoder.carry) throw new StreamError("truncated_record");
  } finally {
    reader.cancel().catch(() => {}); // it rejects when the stream has already failed
  }
}
