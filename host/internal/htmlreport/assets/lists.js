// The sections that are lists: failures, what did not run, diffs, warnings and the recap.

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
  const notes = [whereFrom(task), otherMode(cells[0]), cells.every(isRestored) && "in an earlier run"];
  return el("article", `card ${STATES[state].name}`,
    el("div", "heading", badge(state), el("h3", "", task.name), el("span", "quiet", notes.filter(Boolean).join(" · "))), hosts, ...content);
}

/** The failed items of a loop, or else the result itself. @param {Cell} cell */
function causesOf(cell) {
  const items = cell.items.map((item) => run.details[item]).filter((item) => item.state >= IGNORED);
  return items.length > 0 ? items : [run.details[cell.result]];
}

/** Whether a failure says enough without the rest of its data, which has times and so is never the same twice. @param {Detail} detail */
function isTelling(detail) {
  return Boolean(detail.message || detail.stderr || detail.stdout || detail.cause);
}

/** The texts that a failure's card shows. @param {Cell} cell */
function failureTexts(cell) {
  return causesOf(cell).flatMap((d) => [d.label, d.delegate, d.message, d.status, d.cause, d.stderr, d.stdout, d.explanation, isTelling(d) ? 0 : d.data]);
}

/** A failure's text without its host's name, and without what is surely an address: 7.1.0.2 may be a version. @param {string} text @param {Cell} cell */
function withoutHost(text, cell) {
  const address = String.raw`(?<![\w.-])\d{1,3}(\.\d{1,3}){3}(?!\.?\w)`;
  const surely = cell.state === UNREACHABLE ? String.raw`${address}(:\d+)?` : String.raw`(?<=://)${address}|${address}(?=(:| port )\d)`;
  const name = String.raw`(?<![\w.-])${literal(run.hosts[cell.host])}(?![.-]?\w)`;
  return text.replace(new RegExp(`${name}|${surely}`, "g"), "\0");
}

/** Groups failures that say the same, and then those that differ only in their hosts' names and in addresses. @param {Cell[]} cells */
function sameFailures(cells) {
  const kind = (/** @type {Cell} */ cell) => [cell.task.id, cell.state, otherMode(cell)];
  const identical = grouped(cells, (cell) => [...kind(cell), ...failureTexts(cell)].join());
  return grouped(identical, ([cell]) => JSON.stringify([kind(cell), failureTexts(cell).map((text) => withoutHost(textOf(text), cell))]))
    .map((groups) => groups.flat());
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
  const groups = sameFailures(view.cells.filter((cell) => cell.state >= IGNORED));
  const fatal = groups.filter(([cell]) => cell.state >= UNFINISHED).sort((a, b) => b[0].state - a[0].state);
  const survived = groups.filter(([cell]) => cell.state < UNFINISHED);
  const list = paged(el("div", "cards"), fatal, 5, failureCard);
  const folded = el("details", "", el("summary", "", `${count(survived.flat().length, "failure")} ignored or rescued`),
    paged(el("div", "cards"), survived, 5, failureCard));
  folded.open = view.filtered;
  fillSection("failures", el("div", "", fatal.length > 0 && list, survived.length > 0 && folded));
}

/** Hosts and plays that a failure, an error or end_play kept from running. @param {View} view */
function showNotRun(view) {
  /** @type {HTMLElement[]} */
  const cards = [];
  const add = (/** @type {string} */ title, /** @type {string} */ note, /** @type {HTMLElement | false} */ content) =>
    cards.push(el("article", "card skipped", el("div", "heading", el("h3", "", title), el("span", "quiet", note)), content));
  const addHosts = (/** @type {string} */ title, /** @type {string} */ note, /** @type {number[]} */ all) => {
    const hosts = all.filter((host) => !view.filtered || view.named.has(host));
    if (hosts.length === 0) return;
    add(title, note, paged(el("div", "hosts", el("span", "quiet", count(hosts.length, "host"))), hosts, 12, (host) => el("span", "host", run.hosts[host])));
  };
  addHosts("Stopped because another host failed", "any_errors_fatal, max_fail_percentage or run_once", hostsCutShort().halted);
  for (const play of run.plays) addHosts(`${play.name} never ran on these hosts`, `it ended before their batch · ${play.pos}`, play.notReached);
  for (const play of view.filtered ? [] : run.neverRan) add(`${play.name} never ran`, `hosts: ${play.pattern} · ${play.pos}`, false);
  fillSection("not-run", paged(el("div", "cards"), cards, 6, (entry) => entry));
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
    body.append(el("tr", "", el("th", "", button("link", () => chooseHost(host), run.hosts[host])),
      ...counts.map((n, i) => el("td", n > 0 ? `counted ${STATES[columns[i]].name}` : "quiet", String(n)))));
  }
  const head = el("thead", "", el("tr", "", el("th", "", "host"), ...columns.map((state) => el("th", "", STATES[state].name))));
  // A narrow window leaves out the columns that hold only zeros, so that it has room for the failures.
  for (const i of [...columns.keys()].filter((column) => tallies.every((t) => t.counts[column] === 0))) {
    for (const row of [...head.rows, ...body.rows]) row.cells[i + 1].classList.add("unused");
  }
  const failed = hostsOf(allCells.filter((cell) => cell.state === FAILED));
  const notes = [
    changes(true).length > 0 && "As on the terminal, changed includes what would change.",
    tallies.some((t) => t.counts[columns.indexOf(FAILED)] > 0 && !failed.has(t.host)) &&
      "As in Ansible, an include or a handler that failed can count as failed although it was rescued.",
  ];
  fillSection("recap", el("div", "", ...tallies.length === 0 ? []
    : [el("div", "scrolls", el("table", "", head, body)), ...notes.map((note) => note && el("p", "quiet", note))]));
}
