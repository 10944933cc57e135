// Follows new text, but only while the reader is at the bottom and is not holding on.

import { find } from "./dom.js";

const TOLERANCE_PX = 40;

/** Whether the branch goes on below the messages that are shown. */
export function hasLater() {
  return find("#later").hasChildNodes();
}

export class Scroller {
  #element = find("[data-scroller]");
  #column = find(".column", this.#element);
  #button = find("#latest");
  #onHold;
  #isFollowing = !document.getElementById("project"); // that page is read from its top
  #isPressed = false;
  #top = 0;

  /** @param {() => void} onHold called when the reader scrolls up, or presses on the text */
  constructor(onHold) {
    this.#onHold = onHold;
    if (this.#isFollowing) this.#scrollToEnd();
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
    this.#watchScrolling();
    this.#watchPresses();
    // An observer runs after layout, so following never forces one.
    const observer = new ResizeObserver(() => this.#follow());
    observer.observe(this.#element);
    observer.observe(this.#column);
  }

  focus() {
    this.#element.focus();
  }

  jumpToEnd() {
    if (this.#hasSelection) getSelection()?.removeAllRanges();
    this.#column.style.minHeight = "";
    this.#isFollowing = true;
    this.#scrollToEnd();
  }

  /**
   * @param {Element} anchor
   * @param {() => Element} change gives the element that is to stand where the anchor stood
   */
  keepInPlace(anchor, change) {
    const before = anchor.getBoundingClientRect().top;
    const successor = change();
    this.#column.style.minHeight = "";
    const moved = successor.getBoundingClientRect().top - before;
    const top = this.#element.scrollTop + moved;
    // A shorter version may leave too little below it to scroll that far.
    const height = top + this.#element.clientHeight;
    const needsRoom = height > this.#element.scrollHeight + 1;
    if (needsRoom) this.#column.style.minHeight = `${height}px`;
    this.#element.scrollTop = top;
    this.#top = this.#element.scrollTop;
    this.#isFollowing = this.#below <= TOLERANCE_PX;
    this.#showButton();
  }

  #watchScrolling() {
    const passive = { passive: true };
    this.#element.addEventListener("scroll", () => this.#noticeMovement(), passive);
    // A smooth scroll starts a frame after its wheel event, too late to beat new text.
    const noticeWheel = (/** @type {WheelEvent} */ { deltaY }) => {
      if (deltaY < 0 && this.#top > 0) this.#isFollowing = false;
    };
    this.#element.addEventListener("wheel", noticeWheel, passive);
  }

  #watchPresses() {
    this.#element.addEventListener("pointerdown", ({ button }) => {
      this.#isPressed = button === 0; // after a context menu, no release is heard
      this.#onHold();
    });
    for (const type of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(type, () => (this.#isPressed = false));
    }
  }

  #follow() {
    this.#noticeMovement();
    if (this.#isFollowing && !this.#isPaused) this.#scrollToEnd();
  }

  #scrollToEnd() {
    this.#element.scrollTop = this.#element.scrollHeight;
    this.#top = this.#element.scrollTop;
    this.#showButton();
  }

  #noticeMovement() {
    const { scrollTop } = this.#element;
    // Content that shrinks pulls the view up too, but leaves it at the very bottom.
    if (scrollTop < this.#top && this.#below > 1) {
      this.#isFollowing = false;
      this.#onHold();
    } else if (scrollTop > this.#top) {
      this.#isFollowing = this.#below <= TOLERANCE_PX;
    }
    this.#top = scrollTop;
    this.#showButton();
  }

  #showButton() {
    const isAtEnd = this.#below <= TOLERANCE_PX || (this.#isFollowing && !this.#isPaused);
    this.#button.toggleAttribute("hidden", isAtEnd && !hasLater());
  }

  get #below() {
    const { scrollTop, scrollHeight, clientHeight } = this.#element;
    return scrollHeight - clientHeight - scrollTop;
  }

  get #isPaused() {
    return this.#isPressed || this.#hasSelection;
  }

  get #hasSelection() {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
    return range !== null && !range.collapsed && range.intersectsNode(this.#element);
  }
}
