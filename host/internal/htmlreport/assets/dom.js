// Building blocks. Text from the run enters the page only through el(), as text nodes, and as attribute values.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string} className @param {...(Node | string | false)} children
 */
function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/** Spells out control characters, and those that reorder the text around them. @param {string} text */
function visible(text) {
  return text.replaceAll("\r\n", "\n").replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (c) => {
    const hex = c.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
  });
}

/** @param {string} className @param {() => void} action @param {...(Node | string | false)} children */
function button(className, action, ...children) {
  const element = el("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {number} state */
function sign(state) {
  const element = el("span", `sign ${STATES[state].name}`, STATES[state].sign);
  element.ariaHidden = "true";
  return element;
}

/** @param {number} state */
function badge(state) {
  return el("span", "badge", sign(state), STATES[state].label);
}

/**
 * Appends the first few values to a parent, and a button that appends more.
 * @template T @template {HTMLElement} P
 * @param {P} parent @param {T[]} values @param {number} size @param {(value: T) => HTMLElement} render
 */
function paged(parent, values, size, render) {
  const first = values.slice(0, size).map(render);
  const rest = values.slice(size);
  parent.append(...first);
  if (rest.length > 0) {
    const more = button("more", () => {
      const next = paged(parent, rest, size * 4, render).children[[...parent.children].indexOf(more) + 1];
      more.remove();
      if (next instanceof HTMLElement) {
        if (next.tabIndex < 0) next.tabIndex = -1;
        next.focus({ preventScroll: true });
      }
    }, `${rest.length.toLocaleString("en")} more…`);
    parent.append(more);
  }
  return parent;
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} ms */
function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`.replace(" 0 s", "");
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`.replace(" 0 min", "");
}

/** @param {Cell} cell */
function describe(cell) {
  const facts = [STATES[cell.state].label, otherMode(cell), isRestored(cell) ? "in an earlier run" : duration(cell.duration)];
  return visible(`${run.hosts[cell.host]}: ${facts.filter(Boolean).join(", ")}\n${cell.task.name}`);
}

/** A regular expression for exactly this text. @param {string} text */
function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
