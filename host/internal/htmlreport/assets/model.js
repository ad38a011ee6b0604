// The run, as write.go has put it in the page.
// The files in this folder are joined into one script, which ends by calling main().

/**
 * @typedef {{state: number, label?: number, delegate?: number, message?: number, status?: number, cause?: number, explanation?: number,
 *   stdout?: number, stderr?: number, diff?: number, data?: number, lost?: boolean, changed?: boolean, check?: boolean, restored?: boolean}} Detail
 * @typedef {{name: string, pos: string, check: boolean, free: boolean, batches: number, note: string, notReached: number[]}} Play
 * @typedef {{play: number, name: string, action: string, pos: string, handler: boolean, cells: number[]}} TaskRow
 * @typedef {{playbooks: string[], inventory: string[], selection: string[], user: string, commit: string, modified: boolean, resumed: string, generation: string}} About
 * @typedef {{about: About, started: string, elapsed: number, check: boolean, finished: boolean, stopped: string, hosts: string[], lost: number[],
 *   plays: Play[], neverRan: {name: string, pattern: string, pos: string}[], tasks: TaskRow[], details: Detail[], texts: string[],
 *   incomplete: boolean, warnings: string[], recap: {host: number, counts: number[]}[] | null}} Run
 * @typedef {Omit<TaskRow, "cells"> & {id: number, cells: Cell[]}} Task
 * @typedef {{task: Task, host: number, state: number, start: number, duration: number, loading: number, result: number,
 *   retries: number, itemsLost: number, items: number[], matches: boolean}} Cell
 * @typedef {{cells: Cell[], tasks: Task[], hosts: number[], named: Set<number>, filtered: boolean}} View
 */

/** From the least to the most alarming, as in table.go. A name is also a class in page.css. */
const STATES = [
  { name: "skipped", sign: "–" },
  { name: "ok", sign: "✓" },
  { name: "predicted", sign: "~", label: "would change" },
  { name: "changed", sign: "Δ" },
  { name: "ignored", sign: "i" },
  { name: "rescued", sign: "r" },
  { name: "unfinished", sign: "?" },
  { name: "unreachable", sign: "!" },
  { name: "failed", sign: "✕" },
].map((state) => ({ label: state.name, ...state }));
const [SKIPPED, OK, PREDICTED, CHANGED, IGNORED, RESCUED, UNFINISHED, UNREACHABLE, FAILED] = STATES.keys();

/** @type {Run} */
const run = JSON.parse(byId("run").textContent ?? "");
const allTasks = run.tasks.map(unpack);
const allCells = allTasks.flatMap((task) => task.cells);

/** @param {TaskRow} row @param {number} id @returns {Task} */
function unpack(row, id) {
  /** @type {Task} */
  const task = { ...row, id, cells: [] };
  const flat = row.cells;
  for (let at = 0; at < flat.length; ) {
    task.cells.push({
      task, host: flat[at++], state: flat[at++], start: flat[at++], duration: flat[at++], loading: flat[at++], result: flat[at++],
      retries: flat[at++], itemsLost: flat[at++], items: flat.slice(at + 1, (at += 1 + flat[at])), matches: true,
    });
  }
  return task;
}

/** @param {number | undefined} number */
function textOf(number) {
  return run.texts[number ?? 0];
}

/** The items of a cell's loop, then its own result. @param {Cell} cell */
function detailsOf(cell) {
  return [...cell.items, cell.result].map((number) => run.details[number]);
}

/** Whether a resumed run took the result from its journal. @param {Cell} cell */
function isRestored(cell) {
  return Boolean(run.details[cell.result].restored);
}

/** Says so if a result's check mode is not that of the run. @param {Cell} cell */
function otherMode(cell) {
  if (cell.state === SKIPPED || cell.state === UNFINISHED || Boolean(run.details[cell.result].check) === run.check) return "";
  return run.check ? "run for real" : "check mode";
}

/** How long at least one of some spans lasts. Each is a start and a length. @param {number[][]} spans */
function covered(spans) {
  let [total, reached] = [0, 0];
  for (const [start, length] of spans.sort((a, b) => a[0] - b[0])) {
    total += Math.max(0, start + length - Math.max(start, reached));
    reached = Math.max(reached, start + length);
  }
  return total;
}

/** The time for which any of the cells was running, so that hosts that took turns add up. @param {Cell[]} cells */
function timeTaken(cells) {
  return covered(cells.map((cell) => [cell.start, cell.duration]));
}

/** Groups values by a key, in the order in which the keys come. @template T @param {T[]} values @param {(value: T) => string} keyOf */
function grouped(values, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key) ?? [];
    group.push(value);
    groups.set(key, group);
  }
  return [...groups.values()];
}
