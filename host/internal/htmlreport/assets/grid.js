// Tasks against hosts. Only the rows and columns in sight exist as elements.

const ROW_HEIGHT = 24; // as in page.css
const SPARE_ROWS = 3;
const COLUMN_STEP = 8;
const NAME_PADDING = 12;
const LONGEST_NAME = 170;

class Grid {
  /** @type {(Task | Play)[]} */
  rows = [];
  /** @type {number[]} */
  hosts = [];
  cursor = { row: 0, column: 0 };
  size = { head: 0, label: 0, column: 0 };
  /** The lines that exist, by row, and the first column in them. @type {Map<number, HTMLElement>} */
  lines = new Map();
  left = -1;
  box = byId("grid");
  sheet = byId("sheet");
  names = new ShortNames("13px system-ui, sans-serif"); // as in page.css
  nameWidth = 0;

  constructor() {
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.box.addEventListener("focus", () => {
      if (this.box.matches(":focus-visible")) this.moveTo(this.cursor.row, this.cursor.column);
    });
    this.box.addEventListener("click", (event) => {
      const target = /** @type {HTMLElement} */ (event.target).closest("[role=gridcell]");
      if (!target) return;
      const [row, column] = target.id.split("-").slice(1).map(Number);
      this.moveTo(row, column);
      this.open();
    });
  }

  /** @param {View} view */
  show(view) {
    const byPlay = new Map(grouped(view.tasks, (task) => String(task.play)).map((tasks) => [tasks[0].play, tasks]));
    this.rows = run.plays.flatMap((play, i) => (byPlay.has(i) || !view.filtered ? [play, ...(byPlay.get(i) ?? [])] : []));
    this.hosts = view.hosts;
    this.cursor = { row: Math.min(1, this.rows.length - 1), column: 0 };
    byId("tasks").hidden = this.rows.length === 0;
    this.box.ariaRowCount = String(this.rows.length + 1);
    this.box.ariaColCount = String(this.hosts.length + 1);
    this.box.scrollTo(0, 0);
    this.layOut();
  }

  /** Host names lie flat if all of them fit that way, and else stand upright. */
  layOut() {
    const width = this.box.offsetWidth - 20; // room for a scroll bar
    const label = Math.min(420, Math.round(width * 0.55));
    const whole = Math.max(this.names.widest(this.hosts), ROW_HEIGHT) + NAME_PADDING;
    const room = Math.floor((width - label) / this.hosts.length);
    const flat = room >= Math.min(whole, LONGEST_NAME);
    this.nameWidth = Math.min(whole, flat ? room : LONGEST_NAME);
    this.size = { head: flat ? ROW_HEIGHT + 4 : this.nameWidth, label, column: flat ? this.nameWidth : ROW_HEIGHT };
    this.box.classList.toggle("upright", !flat);
    for (const [name, pixels] of Object.entries(this.size)) this.box.style.setProperty(`--${name}`, `${pixels}px`);
    this.sheet.style.height = `${this.size.head + this.rows.length * ROW_HEIGHT}px`;
    this.sheet.style.width = `${label + this.hosts.length * this.size.column}px`;
    this.left = -1;
    this.draw();
  }

  /** Lines that stay in sight are kept, and columns come in steps, so that most scrolling builds little. */
  draw() {
    const { box, size, lines } = this;
    const top = Math.max(0, Math.floor(box.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const bottom = Math.min(this.rows.length, top + Math.ceil(box.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    const left = Math.floor(box.scrollLeft / size.column / COLUMN_STEP) * COLUMN_STEP;
    const hosts = this.hosts.slice(left, left + Math.ceil((box.clientWidth - size.label) / size.column) + COLUMN_STEP);
    if (left !== this.left) {
      this.left = left;
      lines.clear();
      this.sheet.style.setProperty("--before", `${left * size.column}px`);
      this.sheet.replaceChildren(this.headLine(hosts, left));
    }
    for (const [row, line] of lines) {
      if (row >= top && row < bottom) continue;
      line.remove();
      lines.delete(row);
    }
    for (let row = bottom - 1; row >= top; row--) {
      if (lines.has(row)) continue;
      const content = this.rows[row];
      const line = "cells" in content ? this.taskLine(content, row, hosts, left) : this.playLine(content, row);
      line.style.top = `${size.head + row * ROW_HEIGHT}px`;
      line.ariaRowIndex = String(row + 2);
      lines.set(row, this.sheet.insertBefore(line, lines.get(row + 1) ?? null));
    }
    this.markCursor();
  }

  markCursor() {
    const { row, column } = this.cursor;
    const id = `cell-${row}-${"cells" in (this.rows[row] ?? {}) ? column : "play"}`;
    this.sheet.querySelector(".cursor")?.classList.remove("cursor");
    document.getElementById(id)?.classList.add("cursor");
    this.box.setAttribute("aria-activedescendant", id);
  }

  /** @param {number[]} hosts @param {number} left */
  headLine(hosts, left) {
    const names = hosts.map((host, i) => {
      const name = el("div", "name", el("span", "", this.names.fit(host, this.nameWidth - NAME_PADDING)));
      name.addEventListener("click", () => chooseHost(host));
      const title = visible(run.hosts[host]);
      return Object.assign(name, { role: "columnheader", title, ariaLabel: title, ariaColIndex: String(left + i + 2) });
    });
    const label = el("div", "label quiet", el("span", "text", "task"), el("span", "time", "time"));
    label.role = "columnheader";
    return Object.assign(el("div", "line head", label, ...names), { role: "row", ariaRowIndex: "1" });
  }

  /** @param {Play} play @param {number} row */
  playLine(play, row) {
    const mode = play.check ? "check mode" : run.check && "run for real";
    const notes = [play.batches > 1 && `${play.batches} batches`, play.free && "free strategy", mode, play.note];
    const label = el("div", "label", el("b", "", play.name || "play"), el("span", "quiet", notes.filter(Boolean).join(" · ")));
    Object.assign(label, { role: "rowheader", id: `cell-${row}-play`, title: visible(play.pos) });
    return Object.assign(el("div", "line play", label), { role: "row" });
  }

  /** @param {Task} task @param {number} row @param {number[]} hosts @param {number} left */
  taskLine(task, row, hosts, left) {
    const worst = task.cells.reduce((state, cell) => Math.max(state, cell.state), SKIPPED);
    const mode = task.cells.map(otherMode).find(Boolean) ?? "";
    const label = el("div", "label", sign(worst), el("span", "text", task.handler && el("span", "quiet", "handler: "), task.name),
      mode !== "" && el("span", "mode", mode),
      el("span", "time quiet", task.cells.every(isRestored) ? "earlier" : duration(timeTaken(task.cells))));
    Object.assign(label, { role: "rowheader", title: visible(`${task.name}\n${whereFrom(task)}`) });
    const byHost = new Map(task.cells.map((cell) => [cell.host, cell]));
    const cells = hosts.map((host, i) => {
      const cell = byHost.get(host);
      const state = cell && STATES[cell.state];
      const element = state ? el("div", `cell ${state.name}${cell.matches ? "" : " faint"}`, state.sign) : el("div", "cell");
      element.classList.toggle("restored", Boolean(cell && isRestored(cell)));
      const title = cell ? describe(cell) : visible(`${run.hosts[host]}: not run`);
      return Object.assign(element, { role: "gridcell", id: `cell-${row}-${left + i}`, title, ariaLabel: title, ariaColIndex: String(left + i + 2) });
    });
    return Object.assign(el("div", "line", label, ...cells), { role: "row" });
  }

  /** @param {number} row @param {number} column */
  moveTo(row, column) {
    const { box, size } = this;
    const clamp = (/** @type {number} */ n, /** @type {number} */ low, /** @type {number} */ high) => Math.max(low, Math.min(n, high));
    this.cursor = { row: clamp(row, 0, this.rows.length - 1), column: clamp(column, 0, this.hosts.length - 1) };
    const [y, x] = [this.cursor.row * ROW_HEIGHT, this.cursor.column * size.column];
    box.scrollTop = clamp(box.scrollTop, y + ROW_HEIGHT + size.head - box.clientHeight, y);
    box.scrollLeft = clamp(box.scrollLeft, x + size.column + size.label - box.clientWidth, x);
    this.draw();
    this.revealCursor();
  }

  /** The table may itself be partly outside the window, or under the toolbar. */
  revealCursor() {
    const cursor = this.sheet.querySelector(".cursor")?.getBoundingClientRect();
    if (!cursor) return;
    const [top, bottom] = [Math.max(0, byId("toolbar").getBoundingClientRect().bottom), document.documentElement.clientHeight];
    scrollBy(0, Math.min(Math.floor(cursor.top - top), Math.max(0, Math.ceil(cursor.bottom - bottom))));
  }

  open() {
    const row = this.rows[this.cursor.row];
    const cell = "cells" in row && row.cells.find((c) => c.host === this.hosts[this.cursor.column]);
    if (cell) openResult(cell);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor((this.box.clientHeight - this.size.head) / ROW_HEIGHT);
    /** @type {Record<string, number[] | undefined>} */
    const moves = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-page, 0], PageDown: [page, 0],
      Home: [event.ctrlKey ? -Infinity : 0, -Infinity], End: [event.ctrlKey ? Infinity : 0, Infinity],
    };
    const move = moves[event.key];
    if (event.altKey || event.metaKey) return;
    if (move) this.moveTo(this.cursor.row + move[0], this.cursor.column + move[1]);
    else if (event.key === "Enter" || event.key === " ") this.open();
    else return;
    event.preventDefault();
  }
}
