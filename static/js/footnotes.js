/**
 * Makes footnote marks inside `container` lead to their notes. Notes have no
 * ids, since every answer on the page may have its own note 1.
 * @param {Element} container
 */
export function enableFootnotes(container) {
  container.addEventListener("click", (event) => {
    const mark = event.target instanceof Element && event.target.closest(".prose a[data-note]");
    if (!mark) return;
    event.preventDefault();
    const label = CSS.escape(mark.getAttribute("data-note") ?? "");
    const note = mark.closest(".prose")?.querySelector(`.footnote[data-note="${label}"]`);
    if (note instanceof HTMLElement) note.focus();
  });
}
