// Asking the server for pages, and saying in a sentence why that did not work.

import { config } from "./config.js";
import { find } from "./dom.js";
import { Refusal } from "./refusal.js";

/**
 * Rejects with a Refusal unless some reply comes to a user who is signed in.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  const { offline, signedOut } = config.words;
  let response, text;
  try {
    const signal = AbortSignal.timeout(config.limits.requestMs);
    response = await fetch(url, { signal, ...options });
    text = await response.text();
  } catch {
    throw new Refusal(offline, "connection_lost");
  }
  if (response.url.includes("/accounts/login/")) throw new Refusal(signedOut, "signed_out");
  return { status: response.status, headers: response.headers, url: response.url, text };
}

/**
 * Rejects with a Refusal on any error status too.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 */
export async function requestPage(url, options) {
  const { status, headers, ...reply } = await request(url, options);
  const html = new DOMParser().parseFromString(reply.text, "text/html");
  if (status >= 400) throw refusalIn(html, status, headers);
  return { status, html, url: reply.url };
}

/**
 * For an action whose effect the page learns of in another way.
 * @param {string} url
 * @param {URLSearchParams} body
 */
export function postQuietly(url, body) {
  return requestPage(url, { method: "POST", body, headers: { Accept: "application/json" } });
}

/**
 * Loads a module that the first page did without.
 * @template Module
 * @param {() => Promise<Module>} importModule
 * @returns {Promise<Module>}
 */
export async function load(importModule) {
  try {
    return await importModule();
  } catch {
    await requestPage("/healthz");
    // The server is there, so it was upgraded, or the browser remembers the failure.
    return importModule().catch(() => {
      throw new Refusal(config.words.outOfDate);
    });
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams(/** @type {any} */ (new FormData(form, submitter)));
}

/** @param {Record<string, string>} fields for a post that has no form */
export function withToken(fields) {
  const token = find("[name=csrfmiddlewaretoken]").getAttribute("value") ?? "";
  return new URLSearchParams({ ...fields, csrfmiddlewaretoken: token });
}

/**
 * @param {Document} html
 * @param {number} status
 * @param {Headers} headers
 */
function refusalIn(html, status, headers) {
  const { tooLong, gone, projectGone, failed } = config.words;
  const isProject = location.pathname.startsWith("/projects/");
  if (status === 404) return new Refusal(isProject ? projectGone : gone, "gone");
  if (status === 413) return new Refusal(tooLong);
  const said = html.querySelector("#error, .error:not(:empty)")?.textContent || failed;
  const isChatPage = Boolean(html.getElementById("thread"));
  if (status >= 500 && !isChatPage) return new Refusal(said, "connection_lost");
  if (status === 429 || status === 503) {
    return new Refusal(said, "busy", Number(headers.get("Retry-After")) * 1000);
  }
  return new Refusal(said);
}
