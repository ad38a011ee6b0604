// The heading and the filter, which drives every section.

/** @param {View} everything */
function showVerdict(everything) {
  const hostsIn = (/** @type {number} */ state) => new Set(everything.cells.filter((c) => c.state === state).map((c) => c.host)).size;
  const [failed, unreachable, unfinished, changed] = [FAILED, UNREACHABLE, UNFINISHED, CHANGED].map(hostsIn);
  const stopped = unfinished > 0 || !run.recap || run.stopped !== "";
  const check = run.plays.length > 0 && run.plays.every((play) => play.check);
  const troubles = [
    stopped && "The run did not finish",
    failed > 0 && `${count(failed, "host")} failed`,
    unreachable > 0 && `${count(unreachable, "host")} unreachable`,
  ].filter(Boolean);
  const outcome = everything.cells.length === 0 ? "No task ran"
    : changed > 0 ? `${count(changed, "host")} ${check ? "would change" : "changed"}` : "Nothing changed";
  const verdict = troubles.join(", ") || outcome;
  const state = failed ? FAILED : unreachable ? UNREACHABLE : stopped ? UNFINISHED : changed ? CHANGED : OK;
  byId("verdict").append(sign(state), verdict);
  fillSection("stopped", el("pre", "", run.stopped));
  document.title = `${verdict} · wasible`;
  byId("summary").textContent = [
    count(run.hosts.length, "host"), count(run.plays.length, "play"), count(allTasks.length, "task"), duration(run.elapsed),
    check && "check mode", run.started.replace("T", " ").replace(/Z$|[+-]\d\d:\d\d$/, (zone) => ` UTC${zone.replace("Z", "")}`),
  ].filter(Boolean).join(" · ");
}

/** The buttons are also the legend. @param {View} everything @param {Set<number>} chosen @param {() => void} update */
function addStateButtons(everything, chosen, update) {
  const totals = STATES.map(() => 0);
  for (const cell of everything.cells) totals[cell.state]++;
  for (const state of [...STATES.keys()].reverse().filter((s) => totals[s] > 0)) {
    const toggle = button("state", () => {
      if (!chosen.delete(state)) chosen.add(state);
      toggle.ariaPressed = String(chosen.has(state));
      update();
    }, badge(state), el("span", "quiet", totals[state].toLocaleString("en")));
    Object.assign(toggle, { id: `only-${STATES[state].name}`, ariaPressed: "false" });
    byId("states").append(toggle);
  }
}

function main() {
  const input = /** @type {HTMLInputElement} */ (byId("filter"));
  const [grid, timeline] = [new Grid(), new Timeline()];
  /** @type {Set<number>} */
  const chosen = new Set();
  const show = (/** @type {View} */ view) => {
    byId("matches").textContent = view.filtered ? `${count(view.cells.length, "result")} on ${count(view.hosts.length, "host")}` : "";
    showFailures(view);
    grid.show(view);
    timeline.show(view);
    showDiffs(view);
    showRecap(view);
  };
  const update = () => show(applyFilter(input.value, chosen));

  const everything = applyFilter("", chosen);
  showVerdict(everything);
  addStateButtons(everything, chosen, update);
  showWarnings();
  setUpDialog();
  show(everything);

  let pending = 0;
  input.addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(update, 100);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || resultDialog().open) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
  addEventListener("resize", () => {
    grid.layOut();
    timeline.draw();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => timeline.draw());
}
