// The sections that are lists: failures, diffs, warnings and the recap.

/** Fills a section, or hides it if there is nothing to show. @param {string} id @param {HTMLElement} content */
function fillSection(id, content) {
  byId(id).hidden = !content.hasChildNodes();
  byId(id).lastElementChild?.replaceWith(content);
}

/** One task with what it said on some hosts. @param {Cell[]} cells @param {...(Node | false)} content */
function card(cells, ...content) {
  const { task, state } = cells[0];
  const hosts = el("div", "hosts", el("span", "quiet", count(cells.length, "host")));
  paged(hosts, cells, 12, (cell) => button("host", () => openResult(cell), run.hosts[cell.host]));
  return el("article", `card ${STATES[state].name}`,
    el("div", "heading", badge(state), el("h3", "", task.name), el("span", "quiet", whereFrom(task))), hosts, ...content);
}

/** The failed items of a loop, or else the result itself. @param {Cell} cell */
function causesOf(cell) {
  const items = cell.items.map((item) => run.details[item]).filter((item) => item.state >= IGNORED);
  return items.length > 0 ? items : [run.details[cell.result]];
}

/** Whether a failure says enough without the rest of its data, which has times and so is never the same twice. @param {Detail} detail */
function isTelling(detail) {
  return Boolean(detail.message || detail.stderr || detail.stdout);
}

/** The texts that a failure's card shows. @param {Cell} cell */
function failureTexts(cell) {
  return causesOf(cell).flatMap((d) => [d.label, d.delegate, d.message, d.stderr, d.stdout, d.explanation, isTelling(d) ? 0 : d.data]);
}

/** Returns a function that gives failures one key if they differ only in the names and addresses of hosts. */
function failureKeys() {
  const names = new Set(run.hosts);
  /** @type {Map<string, number>} */
  const kinds = new Map();
  /** @type {number[]} */
  const kindOfText = [];
  const kindOf = (/** @type {number | undefined} */ number) => kindOfText[number ?? 0] ??= (() => {
    const general = textOf(number).replace(/\b\d+(\.\d+){3}(:\d+)?/g, "\0").replace(/\w([\w.-]*\w)?/g, (word) => (names.has(word) ? "\0" : word));
    if (!kinds.has(general)) kinds.set(general, kinds.size);
    return kinds.get(general) ?? 0;
  })();
  return (/** @type {Cell} */ cell) => [cell.task.id, cell.state, ...failureTexts(cell).map(kindOf)].join();
}

/** @param {Cell[]} cells */
function failureCard(cells) {
  const [first] = cells;
  if (first.state === UNFINISHED) return card(cells, el("p", "", UNFINISHED_NOTE));
  const causes = paged(el("div", ""), causesOf(first), 3, (cause) =>
    el("div", "", textBlock("item", cause.label), detailBlocks(cause, !isTelling(cause))));
  const differ = cells.some((cell) => failureTexts(cell).join() !== failureTexts(first).join());
  return card(cells, causes, differ && el("p", "quiet", `As on ${run.hosts[first.host]}. The others differ in a host's name or address.`));
}

/** @param {View} view */
function showFailures(view) {
  const groups = grouped(view.cells.filter((cell) => cell.state >= IGNORED), failureKeys());
  const fatal = groups.filter(([cell]) => cell.state >= UNFINISHED).sort((a, b) => b[0].state - a[0].state);
  const survived = groups.filter(([cell]) => cell.state < UNFINISHED);
  const list = paged(el("div", "cards"), fatal, 5, failureCard);
  const folded = el("details", "", el("summary", "", `${count(survived.length, "failure")} ignored or rescued`),
    paged(el("div", "cards"), survived, 5, failureCard));
  folded.open = view.filtered;
  fillSection("failures", el("div", "", fatal.length > 0 && list, survived.length > 0 && folded));
}

/** @param {View} view */
function showDiffs(view) {
  const diffsOf = (/** @type {Cell} */ cell) => detailsOf(cell).filter((detail) => detail.diff);
  const cells = view.cells.filter((cell) => run.details[cell.result].diff || cell.items.some((item) => run.details[item].diff));
  const groups = grouped(cells, (cell) => [cell.task.id, cell.state, ...diffsOf(cell).map((detail) => detail.diff)].join());
  fillSection("diffs", paged(el("div", "cards"), groups, 10, (group) =>
    card(group, paged(el("div", ""), diffsOf(group[0]), 5, (detail) =>
      el("div", "", textBlock("item", detail.label), diffBlock(textOf(detail.diff)))))));
}

function showWarnings() {
  fillSection("warnings", el("ul", "", ...run.warnings.map((warning) => el("li", "", warning))));
}

/** @param {View} view */
function showRecap(view) {
  const columns = [OK, CHANGED, UNREACHABLE, FAILED, SKIPPED, RESCUED, IGNORED];
  const shown = new Set(view.hosts);
  const isLost = (/** @type {number[]} */ counts) => Number(counts.some((n, i) => n > 0 && columns[i] >= UNREACHABLE));
  const tallies = (run.recap ?? []).filter((t) => shown.has(t.host)).sort((a, b) => isLost(b.counts) - isLost(a.counts));
  const body = el("tbody", "");
  for (const { host, counts } of tallies) {
    body.append(el("tr", "", el("th", "", run.hosts[host]),
      ...counts.map((n, i) => el("td", n > 0 ? `counted ${STATES[columns[i]].name}` : "quiet", String(n)))));
  }
  const head = el("thead", "", el("tr", "", el("th", "", "host"), ...columns.map((state) => el("th", "", STATES[state].name))));
  fillSection("recap", el("div", "scrolls", tallies.length > 0 && el("table", "", head, body)));
}
