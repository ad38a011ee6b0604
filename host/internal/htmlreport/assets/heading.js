// The top of the page: the verdict, which run this was, and what a reader must know before trusting the rest.

/** @param {Cell[]} cells */
function hostsOf(cells) {
  return new Set(cells.map((cell) => cell.host));
}

/** The results that the recap counts as changed, and that did or did not run in check mode. @param {boolean} check */
function changes(check) {
  return allCells.filter((cell) => {
    const result = run.details[cell.result];
    return cell.state <= IGNORED && result.changed && Boolean(result.check) === check;
  });
}

/** Hosts that took part in the run, did not fail, and yet lost some of it. */
function hostsCutShort() {
  const lost = hostsOf(allCells.filter((cell) => cell.state >= UNREACHABLE));
  const notReached = new Set(run.plays.flatMap((play) => play.notReached).filter((host) => !lost.has(host)));
  return { notReached, halted: run.lost.filter((host) => !lost.has(host)) };
}

function showVerdict() {
  const [failed, unreachable, unfinished] = [FAILED, UNREACHABLE, UNFINISHED].map((state) => hostsOf(allCells.filter((c) => c.state === state)).size);
  const [changed, predicted] = [false, true].map((check) => hostsOf(changes(check)).size);
  const stopped = unfinished > 0 || !run.finished;
  const { notReached, halted } = hostsCutShort();
  const ran = hostsOf(allCells);
  const neverRan = [...notReached].filter((host) => !ran.has(host)).length;
  const cutShort = new Set([...halted, ...notReached]).size - neverRan;
  const troubled = stopped || failed > 0 || unreachable > 0;
  const unstarted = [neverRan > 0 && count(neverRan, "host"), run.neverRan.length > 0 && count(run.neverRan.length, "play")].filter(Boolean);
  const verdict = [
    stopped && "The run did not finish",
    failed > 0 && `${count(failed, "host")} failed`,
    unreachable > 0 && `${count(unreachable, "host")} unreachable`,
    // A real change is never left unsaid in a dry run.
    changed > 0 && (!troubled || run.check) && `${count(changed, "host")} changed`,
    predicted > 0 && !troubled && `${count(predicted, "host")} would change`,
    !troubled && changed + predicted === 0 && noChange(),
    cutShort > 0 && `${count(cutShort, "host")} cut short`,
    unstarted.length > 0 && `${unstarted.join(" and ")} never ran`,
  ].filter(Boolean).join(", ");
  const state = failed ? FAILED : unreachable ? UNREACHABLE : stopped ? UNFINISHED : changed ? CHANGED : predicted ? PREDICTED : OK;
  byId("verdict").append(sign(state), verdict);
  document.title = visible([verdict, ...run.about.playbooks, "wasible"].join(" · "));
  fillSection("stopped", el("pre", "", run.stopped));
}

function noChange() {
  if (allCells.length === 0) return "No task ran";
  const results = allCells.map((cell) => run.details[cell.result]);
  const verdict = run.check ? "Nothing would change" : "Nothing changed";
  return results.some((result) => result.changed && !result.check) ? `${verdict}, but a rescued task may have made a change` : verdict;
}

function showAbout() {
  const { about } = run;
  const plays = run.plays.length + run.neverRan.length;
  byId("summary").textContent = [
    count(run.hosts.length, "host"), (run.neverRan.length > 0 ? `${run.plays.length} of ` : "") + count(plays, "play"),
    count(allTasks.length, "task"), duration(run.elapsed), run.check && "check mode",
    run.started.replace("T", " ").replace(/Z$|[+-]\d\d:\d\d$/, (zone) => ` UTC${zone.replace("Z", "")}`),
  ].filter(Boolean).join(" · ");
  const facts = [
    ["playbook", about.playbooks.join(", ")], ["inventory", about.inventory.join(", ")], ["with", about.selection.join(" ")], ["user", about.user],
    ["commit", about.commit.slice(0, 12) + (about.modified ? " and uncommitted changes" : ""), about.commit],
    ["as", about.generation.split(",")[0], about.generation],
  ];
  byId("about").append(...facts.filter(([, text]) => text).map(([name, text, title = ""]) =>
    el("div", "", el("dt", "quiet", name), Object.assign(el("dd", "", text), { title }))));
}

function showNotes() {
  const notes = el("ul", "");
  const real = allCells.filter((cell) => run.details[cell.result].changed && !run.details[cell.result].check);
  if (run.check && real.length > 0) {
    const tasks = grouped(real, (cell) => String(cell.task.id));
    const links = paged(el("span", "hosts"), tasks, 5, ([cell]) => button("link", () => openResult(cell), cell.task.name));
    notes.append(el("li", "", `This was a dry run, but ${count(tasks.length, "task")} with check_mode: false made real changes: `, links));
  }
  const restored = allCells.filter(isRestored);
  if (run.about.resumed && run.plays.length > 0) {
    notes.append(el("li", "", `This run was resumed from ${run.about.resumed}. It took ${count(restored.length, "result")} from there: ` +
      "the verdict and the recap count them, the table shows them striped, and they have no times."));
  } else if (run.about.resumed) {
    notes.append(el("li", "", run.finished ? `The run in ${run.about.resumed} had finished, so nothing was resumed.`
      : `This run was to resume ${run.about.resumed}.`));
  }
  fillSection("notes", notes);
}
