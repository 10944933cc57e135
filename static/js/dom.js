const YEAR_SECONDS = 365 * 24 * 3600;
const ANNOUNCEMENT_MS = 5000; // long enough to be noticed; then it would only be a double

/**
 * An element that the page's templates guarantee.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, root = document) {
  const element = root.querySelector(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (element);
}

/**
 * Resolves after the delay, or as soon as the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", finish);
  });
}

/** @param {string} selector */
export function fromTemplate(selector) {
  const template = /** @type {HTMLTemplateElement} */ (find(selector));
  return document.importNode(find("*", template.content), true);
}

/**
 * Takes over a plain click or a submit from every element that matches, later ones too.
 * @param {"click" | "submit"} type
 * @param {string} selector
 * @param {(element: any, event: any) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    const opensTab = "ctrlKey" in event && (event.ctrlKey || event.metaKey);
    if (!element || (opensTab && element.matches("[href]"))) return;
    event.preventDefault();
    handle(element, event);
  });
}

/**
 * Has a screen reader say this once.
 * @param {string} words
 */
export function announce(words) {
  const spoken = new Text(words);
  find("#announcer").append(spoken);
  setTimeout(() => spoken.remove(), ANNOUNCEMENT_MS);
}

/**
 * @param {string} name
 * @param {string} value
 */
export function setCookie(name, value) {
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `${name}=${value}; path=/; max-age=${YEAR_SECONDS}${secure}`;
}
