const all = /** @type {HTMLInputElement | null} */ (document.querySelector("#select-all"));

all?.addEventListener("change", () => {
  for (const box of all.closest("table")?.querySelectorAll("input") ?? [])
    box.checked = all.checked;
});
