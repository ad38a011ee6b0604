// Starts the page, and redraws every section when the filter changes.

/** The buttons are also the legend. @param {Set<number>} chosen @param {() => void} update */
function addStateButtons(chosen, update) {
  const totals = STATES.map(() => 0);
  for (const cell of allCells) totals[cell.state]++;
  for (const state of [...STATES.keys()].reverse().filter((s) => totals[s] > 0)) {
    const toggle = button("state", () => {
      if (chosen.has(state)) chosen.delete(state);
      else chosen.add(state);
      toggle.ariaPressed = String(chosen.has(state));
      update();
    }, badge(state), el("span", "quiet", totals[state].toLocaleString("en")));
    Object.assign(toggle, { id: `only-${STATES[state].name}`, ariaPressed: "false" });
    byId("states").append(toggle);
  }
}

function main() {
  const input = filterInput();
  const [grid, timeline] = [new Grid(), new Timeline()];
  /** @type {Set<number>} */
  const chosen = new Set();
  const update = () => {
    const view = applyFilter(input.value, chosen);
    byId("matches").textContent = view.filtered ? `${count(view.cells.length, "result")} on ${count(view.hosts.length, "host")}` : "";
    byId("no-match").hidden = !view.filtered || view.cells.length > 0;
    showFailures(view);
    showNotRun(view);
    grid.show(view);
    timeline.show(view);
    showDiffs(view);
    showRecap(view);
  };

  showVerdict();
  showAbout();
  showNotes();
  addStateButtons(chosen, update);
  showWarnings();
  setUpDialog();
  byId("incomplete").hidden = !run.incomplete;
  update();

  let pending = 0;
  input.addEventListener("input", () => {
    clearTimeout(pending);
    pending = setTimeout(update, 100);
  });
  byId("clear").addEventListener("click", () => {
    input.value = "";
    chosen.clear();
    for (const toggle of byId("states").children) toggle.ariaPressed = "false";
    update();
    input.focus();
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
