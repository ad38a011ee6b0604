// The run, and which part of it the filter lets through.
// The files in this folder are joined into one script, which ends by calling main().

/**
 * @typedef {{state: number, label?: number, delegate?: number, message?: number, explanation?: number,
 *   stdout?: number, stderr?: number, diff?: number, data?: number, lost?: boolean}} Detail
 * @typedef {{name: string, pos: string, check: boolean, free: boolean, batches: number, note: string}} Play
 * @typedef {{play: number, name: string, action: string, pos: string, handler: boolean, cells: number[]}} TaskRow
 * @typedef {{started: string, elapsed: number, hosts: string[], plays: Play[], tasks: TaskRow[], details: Detail[],
 *   texts: string[], warnings: string[], stopped: string, recap: {host: number, counts: number[]}[] | null}} Run
 * @typedef {Omit<TaskRow, "cells"> & {id: number, cells: Cell[], longest: number}} Task
 * @typedef {{task: Task, host: number, state: number, start: number, duration: number, result: number,
 *   retries: number, itemsLost: number, items: number[], matches: boolean}} Cell
 * @typedef {{cells: Cell[], tasks: Task[], hosts: number[], filtered: boolean}} View
 */

/** From the least to the most alarming, as in table.go. */
const STATES = [
  { name: "skipped", sign: "–" },
  { name: "ok", sign: "✓" },
  { name: "changed", sign: "Δ" },
  { name: "ignored", sign: "i" },
  { name: "rescued", sign: "r" },
  { name: "unfinished", sign: "?" },
  { name: "unreachable", sign: "!" },
  { name: "failed", sign: "✕" },
];
const [SKIPPED, OK, CHANGED, IGNORED, RESCUED, UNFINISHED, UNREACHABLE, FAILED] = STATES.keys();

/** @type {Run} */
const run = JSON.parse(byId("run").textContent ?? "");
const allTasks = run.tasks.map(unpack);

/** @param {TaskRow} row @param {number} id @returns {Task} */
function unpack(row, id) {
  /** @type {Task} */
  const task = { ...row, id, cells: [], longest: 0 };
  const flat = row.cells;
  for (let at = 0; at < flat.length; ) {
    /** @type {Cell} */
    const cell = {
      task, host: flat[at++], state: flat[at++], start: flat[at++], duration: flat[at++], result: flat[at++],
      retries: flat[at++], itemsLost: flat[at++], items: flat.slice(at + 1, (at += 1 + flat[at])), matches: true,
    };
    task.cells.push(cell);
    task.longest = Math.max(task.longest, cell.duration);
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

/** Returns a test of whether a cell's host, task or output has a word. @param {string} word */
function wordTest(word) {
  const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const inHost = run.hosts.map((name) => pattern.test(name));
  const inTask = allTasks.map((t) => pattern.test(`${t.name} ${t.action} ${t.pos} ${run.plays[t.play].name}`));
  const inText = run.texts.map((text) => pattern.test(text));
  const inDetail = run.details.map((d) =>
    [d.label, d.delegate, d.message, d.explanation, d.stdout, d.stderr, d.diff, d.data].some((number) => inText[number ?? 0]));
  return (/** @type {Cell} */ cell) =>
    inHost[cell.host] || inTask[cell.task.id] || inDetail[cell.result] || cell.items.some((item) => inDetail[item]);
}

/** Marks the cells that have every word and one of the states. @param {string} query @param {Set<number>} states @returns {View} */
function applyFilter(query, states) {
  const tests = query.split(/\s+/).filter(Boolean).map(wordTest);
  const filtered = tests.length > 0 || states.size > 0;
  const hostShown = run.hosts.map(() => !filtered);
  /** @type {Cell[]} */
  const cells = [];
  const tasks = allTasks.filter((task) => {
    const before = cells.length;
    for (const cell of task.cells) {
      cell.matches = (states.size === 0 || states.has(cell.state)) && tests.every((test) => test(cell));
      if (cell.matches) {
        cells.push(cell);
        hostShown[cell.host] = true;
      }
    }
    return cells.length > before;
  });
  return { cells, tasks, hosts: [...run.hosts.keys()].filter((host) => hostShown[host]), filtered };
}

/** Groups values by a key, in the order in which the keys come. @template T @param {T[]} values @param {(value: T) => string} keyOf */
function grouped(values, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    if (!groups.get(key)?.push(value)) groups.set(key, [value]);
  }
  return [...groups.values()];
}
