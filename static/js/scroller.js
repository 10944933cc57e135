// Follows new text, but only while the reader is at the bottom.

const TOLERANCE_PX = 40;

export class Scroller {
  #element;
  #button;
  #following = true;
  #top = 0;

  /**
   * @param {HTMLElement} element
   * @param {HTMLElement} button jumps to the latest text
   */
  constructor(element, button) {
    this.#element = element;
    this.#button = button;
    this.jumpToEnd();
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
    button.addEventListener("click", () => {
      this.jumpToEnd();
      element.focus();
    });
    element.addEventListener("scroll", () => this.#noticeMovement(), { passive: true });
    // A smooth scroll starts a frame after its wheel event, too late to beat new text.
    element.addEventListener(
      "wheel",
      ({ deltaY }) => {
        if (deltaY < 0 && this.#top > 0) this.#following = false;
      },
      { passive: true },
    );
    // An observer runs after layout, so following never forces one.
    const observer = new ResizeObserver(() => {
      this.#noticeMovement();
      if (this.#following) this.jumpToEnd();
    });
    for (const watched of [element, ...element.children]) observer.observe(watched);
  }

  jumpToEnd() {
    this.#element.scrollTop = this.#element.scrollHeight;
    this.#top = this.#element.scrollTop;
    this.#following = true;
    this.#button.toggleAttribute("hidden", true);
  }

  /**
   * @param {Element} anchor
   * @param {() => void} change adds something above the anchor
   */
  keepInPlace(anchor, change) {
    const before = anchor.getBoundingClientRect().top;
    change();
    this.#element.scrollTop += anchor.getBoundingClientRect().top - before;
  }

  #noticeMovement() {
    const { scrollTop, scrollHeight, clientHeight } = this.#element;
    const below = scrollHeight - clientHeight - scrollTop;
    // Content that shrinks pulls the view up too, but leaves it at the very bottom.
    if (scrollTop < this.#top && below > 1) this.#following = false;
    if (scrollTop > this.#top && below <= TOLERANCE_PX) this.#following = true;
    this.#top = scrollTop;
    this.#button.toggleAttribute("hidden", this.#following || below <= TOLERANCE_PX);
  }
}
