// Runs in either chat's page. Notes when each mark is painted, and counts long tasks.
// It reads only what has changed, so that it adds little to the work that it watches.

(pattern) => {
  const mark = new RegExp(pattern, "g");
  const seen = new Set();
  const watch = { shownAt: {}, longTasks: 0 };

  const notice = (node) => {
    for (const name of node.textContent.match(mark) ?? []) {
      if (seen.has(name)) continue;
      seen.add(name);
      // A task that a frame posts runs once that frame is painted.
      const note = () => (watch.shownAt[name] = Date.now() / 1000);
      requestAnimationFrame(() => scheduler.postTask(note, { priority: "user-blocking" }));
    }
  };
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      if (type === "characterData") notice(target);
      else addedNodes.forEach(notice);
    }
  }).observe(document.body, { subtree: true, childList: true, characterData: true });

  new PerformanceObserver((tasks) => {
    watch.longTasks += tasks.getEntries().length;
  }).observe({ type: "longtask" });

  performance.clearResourceTimings();
  return watch;
};
