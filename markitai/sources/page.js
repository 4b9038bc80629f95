// Runs in each page before its own scripts. It tells when the content has settled, and serialises it.
(() => {
  const QUIET_MS = 80;
  const LONGEST_TIMER_MS = 3000;
  const DEEPEST_TIMER = 4; // a timer that keeps setting itself is a clock, not content on its way
  const timers = new Set();
  const { setTimeout: later, clearTimeout: cancel, setInterval: repeat } = window;
  let changed = performance.now();
  let depth = 0;
  let slowestInterval = 0;

  new MutationObserver(() => (changed = performance.now())).observe(document, {
    childList: true, characterData: true, subtree: true,
  });
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return later(callback, delay);
    const level = depth + 1;
    const id = later(() => {
      timers.delete(id);
      depth = level;
      try { callback.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (!(delay > LONGEST_TIMER_MS) && (level <= DEEPEST_TIMER || changed > performance.now() - QUIET_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => { timers.delete(id); cancel(id); };
  window.setInterval = (callback, delay, ...rest) => {
    if (delay <= 500) slowestInterval = Math.max(slowestInterval, delay);
    return repeat(callback, delay, ...rest);
  };

  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => (e.shadowRoot ? [e.shadowRoot, ...shadowRoots(e.shadowRoot)] : []));

  // The reader sees only markup, so what linked style sheets hide is written onto the elements.
  const markHidden = (parent) => {
    for (const element of parent.children) {
      if (element.matches("script, style, template, link, svg, math")) continue;
      const style = getComputedStyle(element);
      if (style.display === "none") element.style.display = "none";
      else if (style.visibility === "hidden") element.style.visibility = "hidden";
      else {
        if (style.fontSize === "0px") element.style.fontSize = "0";
        if (style.position !== "static" && parseFloat(style.left) < -2000) element.style.left = "-9999px";
        markHidden(element);
      }
    }
  };

  window.__markitai = {
    state() {
      const text = (document.body?.innerText ?? "").trim();
      const isQuiet = performance.now() - changed > QUIET_MS + slowestInterval;
      return {
        isQuiet: isQuiet && !timers.size && document.readyState !== "loading",
        isBlank: (text.length < 20 && !shadowRoots(document).length) || (text.length < 300 && /\bloading\b/i.test(text)),
      };
    },
    html() {
      if (document.body) markHidden(document.body);
      document.querySelectorAll("noscript").forEach((element) => element.remove());
      for (const frame of document.querySelectorAll("iframe")) {
        const inner = frame.offsetWidth > 50 && frame.contentDocument?.body;
        if (!inner || !inner.innerText.trim()) continue;
        markHidden(inner);
        inner.querySelectorAll("a[href]").forEach((link) => link.setAttribute("href", link.href));
        inner.querySelectorAll("img[src]").forEach((image) => image.setAttribute("src", image.src));
        const holder = document.createElement("div");
        holder.append(...inner.childNodes);
        frame.replaceWith(holder);
      }
      const root = document.documentElement;
      const content = root.getHTML?.({ shadowRoots: shadowRoots(document) }) ?? root.innerHTML;
      return `<!doctype html><html>${content}</html>`;
    },
  };
})();
