// Runs in each page before its own scripts. It tells when the content has settled, and serialises it.
(() => {
  const QUIET_MS = 80;
  const LONGEST_TIMER_MS = 3000;
  const DEEPEST_TIMER = 4; // a timer that keeps setting itself is a clock, not content on its way
  const timers = new Set();
  const { setTimeout: later, clearTimeout: cancel, setInterval: repeat } = window;
  let changed = performance.now();
  let hasBackdrop = false;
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

  // A layer or a picture makes it unknown what lies behind an element's text.
  const groundOf = (style, behind) => {
    if (hasBackdrop || style.backgroundImage !== "none" || style.textShadow !== "none") return null;
    if (style.backgroundColor !== "rgba(0, 0, 0, 0)") return style.backgroundColor;
    return style.position === "static" ? behind : null;
  };

  // The reader sees only markup, so what linked style sheets hide is written onto the elements.
  const markHidden = (parent, behind) => {
    for (const element of parent.children) {
      if (element.matches("script, style, template, link, svg, math, head")) continue;
      const style = getComputedStyle(element);
      if (style.display === "none") element.style.display = "none";
      else if (style.visibility === "hidden") element.style.visibility = "hidden";
      else {
        const ground = groundOf(style, behind);
        const isStill = style.transitionDuration === "0s" && style.animationName === "none" && style.transform === "none";
        markHidden(element, ground); // first, as marks are inherited
        if (style.fontSize === "0px") element.style.fontSize = "0";
        if (style.opacity === "0" && isStill) element.style.opacity = "0";
        if (style.position !== "static" && parseFloat(style.left) < -2000) element.style.left = "-9999px";
        if (style.color !== ground) continue;
        for (const text of [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) {
          const holder = Object.assign(document.createElement("span"), { style: "font-size: 0" });
          text.replaceWith(holder);
          holder.append(text);
        }
      }
    }
  };

  window.__markitai = {
    state() {
      const text = (document.body?.innerText ?? "").trim();
      const isQuiet = performance.now() - changed > QUIET_MS + slowestInterval;
      const isBare = text.length < 20 && !document.querySelector("p, li, td, pre")?.innerText && !shadowRoots(document).length;
      return {
        isQuiet: isQuiet && !timers.size && document.readyState !== "loading",
        isBlank: isBare || (text.length < 300 && /\bloading\b/i.test(text)),
      };
    },
    html() {
      const layers = [...document.querySelectorAll("*")].map((element) => getComputedStyle(element));
      if (document.body) layers.push(getComputedStyle(document.body, "::before"));
      hasBackdrop = layers.some((style) => style.zIndex < 0);
      const isLight = !getComputedStyle(document.documentElement).colorScheme.includes("dark");
      markHidden(document, isLight ? "rgb(255, 255, 255)" : null);
      document.querySelectorAll("noscript").forEach((element) => element.remove());
      for (const frame of document.querySelectorAll("iframe")) {
        const inner = frame.offsetWidth > 50 && frame.contentDocument?.body;
        if (!inner || !inner.innerText.trim()) continue;
        markHidden(inner, null);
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
