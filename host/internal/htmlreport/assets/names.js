// Shortens host names so that they can still be told apart. In a fleet, that is often by a few characters in the middle.

/** @typedef {Map<string, Trie>} Trie */

class ShortNames {
  /** All names, character by character. A name's end is the key "". @type {Trie | undefined} */
  trie;
  /** @type {Map<string, string>} */
  known = new Map();
  pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

  /** @param {string} font */
  constructor(font) {
    this.pen.font = font;
  }

  /** @param {string} text */
  widthOf(text) {
    return this.pen.measureText(visible(text)).width;
  }

  /** @param {number[]} hosts */
  widest(hosts) {
    return Math.ceil(hosts.reduce((most, host) => Math.max(most, this.widthOf(run.hosts[host])), 0));
  }

  /** @param {number} host @param {number} pixels */
  fit(host, pixels) {
    const key = `${host} ${pixels}`;
    const short = this.known.get(key) ?? this.shorten(run.hosts[host], pixels);
    this.known.set(key, short);
    return short;
  }

  /** Keeps as many characters as fit, the most telling first. @param {string} name @param {number} pixels */
  shorten(name, pixels) {
    if (this.widthOf(name) <= pixels) return name;
    const characters = [...name];
    /** @type {Set<number>} */
    const kept = new Set();
    const spell = () => characters.map((c, i) => (kept.has(i) ? c : i === 0 || kept.has(i - 1) ? "…" : "")).join("");
    let short = "…";
    for (const at of this.byWorth(characters)) {
      kept.add(at);
      if (this.widthOf(spell()) > pixels) break;
      short = spell();
    }
    return short;
  }

  /** Places in a name: where it parts from other names, then the words around those, then all from the start. @param {string[]} characters */
  byWorth(characters) {
    const forks = [];
    let node = (this.trie ??= trieOf(run.hosts));
    for (const [at, c] of [...characters, ""].entries()) {
      if (node.size > 1) forks.unshift(Math.min(at, characters.length - 1));
      node = node.get(c) ?? node;
    }
    const inWord = (/** @type {number} */ at) => /[\p{L}\p{N}]/u.test(characters[at] ?? "");
    const words = forks.flatMap((fork) => {
      const places = [];
      for (let at = fork + 1; inWord(at) && at <= fork + 6; at++) places.push(at);
      for (let at = fork - 1; inWord(at) && at >= fork - 6; at--) places.push(at);
      return places;
    });
    return new Set([...forks, ...words, ...characters.keys()]);
  }
}

/** @param {string[]} names */
function trieOf(names) {
  /** @type {Trie} */
  const root = new Map();
  for (const name of names) {
    let node = root;
    for (const c of [...name, ""]) {
      const next = node.get(c) ?? new Map();
      node.set(c, next);
      node = next;
    }
  }
  return root;
}
