// A lane for each host, with a bar for each task. A bar's height says what its colour says.

const AXIS_HEIGHT = 20;
const SIGN_SIZE = 14;

class Timeline {
  /** @type {View} */
  view = { cells: [], tasks: [], hosts: [], filtered: false };
  canvas = /** @type {HTMLCanvasElement} */ (byId("lanes"));
  left = 0;
  laneHeight = 0;
  pixelsPerMs = 0;

  constructor() {
    this.canvas.addEventListener("mousemove", (event) => {
      const cell = this.cellAt(event);
      this.canvas.title = cell ? describe(cell) : "";
      this.canvas.style.cursor = cell ? "pointer" : "";
    });
    this.canvas.addEventListener("click", (event) => {
      const cell = this.cellAt(event);
      if (cell) openResult(cell);
    });
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    byId("timeline").hidden = view.cells.length === 0;
    const slowest = view.tasks
      .map((task) => task.cells.filter((cell) => cell.matches).reduce((a, b) => (b.duration > a.duration ? b : a)))
      .sort((a, b) => b.duration - a.duration).slice(0, 5);
    byId("slowest").replaceChildren(...slowest.map((cell) => el("li", "", el("span", "time", duration(cell.duration)),
      button("link", () => openResult(cell), cell.task.name), el("span", "quiet", `on ${run.hosts[cell.host]}`))));
    this.draw();
  }

  draw() {
    const { canvas, view } = this;
    const width = canvas.clientWidth;
    const pen = canvas.getContext("2d");
    if (!pen || width === 0) return;
    const share = Math.min(18, 420 / view.hosts.length);
    this.laneHeight = Math.floor(share) || share; // whole pixels keep the lanes even
    const height = AXIS_HEIGHT + this.laneHeight * view.hosts.length + SIGN_SIZE / 2;
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const widest = view.hosts.reduce((most, host) => Math.max(most, pen.measureText(run.hosts[host]).width), 0);
    this.left = Math.round(Math.min(widest + 12, width / 4));
    this.pixelsPerMs = (width - this.left - SIGN_SIZE / 2) / Math.max(run.elapsed, 1);
    this.drawAxes(pen, width, height);
    this.drawBars(pen);
  }

  /** @param {string} name */
  colour(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} width @param {number} height */
  drawAxes(pen, width, height) {
    const steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, ...[1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map((s) => s * 1000)];
    const least = 90 / this.pixelsPerMs;
    const step = steps.find((ms) => ms >= least) ?? Math.ceil(least / 3600000) * 3600000;
    const [rule, quiet] = [this.colour("rule"), this.colour("quiet")];
    for (let ms = 0; ms <= run.elapsed; ms += step) {
      const x = Math.round(this.left + ms * this.pixelsPerMs);
      pen.fillStyle = rule;
      pen.fillRect(x, 2, 1, height);
      pen.fillStyle = quiet;
      if (x + 4 + pen.measureText(duration(ms)).width < width) pen.fillText(duration(ms), x + 4, AXIS_HEIGHT / 2);
    }
    for (let lane = 0; lane < this.view.hosts.length; lane += Math.ceil(SIGN_SIZE / this.laneHeight)) {
      pen.fillText(visible(run.hosts[this.view.hosts[lane]]), 0, AXIS_HEIGHT + (lane + 0.5) * this.laneHeight, this.left - 8);
    }
  }

  /** The most alarming states are drawn last, so that they show where many bars share a pixel. @param {CanvasRenderingContext2D} pen */
  drawBars(pen) {
    const laneOf = new Map(this.view.hosts.map((host, lane) => [host, lane]));
    /** @type {Cell[][]} */
    const byState = STATES.map(() => []);
    for (const cell of this.view.cells) byState[cell.state].push(cell);
    byState.forEach((cells, state) => {
      const height = Math.max(1, Math.round(this.laneHeight * (state === SKIPPED ? 0.12 : state === OK ? 0.35 : 0.78)));
      pen.fillStyle = this.colour(state === CHANGED ? "amber" : STATES[state].name);
      pen.textAlign = "center";
      for (const cell of cells) {
        const x = this.left + cell.start * this.pixelsPerMs;
        const y = AXIS_HEIGHT + ((laneOf.get(cell.host) ?? 0) + 0.5) * this.laneHeight;
        const width = Math.max(1, cell.duration * this.pixelsPerMs - 1);
        pen.fillRect(x, Math.floor(y - height / 2), width, height);
        if (state >= IGNORED) this.drawSign(pen, state, x + width, y);
      }
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} state @param {number} x @param {number} y */
  drawSign(pen, state, x, y) {
    if (state < UNFINISHED && this.laneHeight < SIGN_SIZE) return;
    const colour = pen.fillStyle;
    pen.fillRect(x - SIGN_SIZE / 2, y - SIGN_SIZE / 2, SIGN_SIZE, SIGN_SIZE);
    pen.fillStyle = this.colour("page");
    pen.fillText(STATES[state].sign, x, y + 1);
    pen.fillStyle = colour;
  }

  /** The most alarming cell within a few pixels of the pointer, and of those the nearest. @param {MouseEvent} event */
  cellAt(event) {
    const host = this.view.hosts[Math.floor((event.offsetY - AXIS_HEIGHT) / this.laneHeight)];
    const ms = (event.offsetX - this.left) / this.pixelsPerMs;
    const distance = (/** @type {Cell} */ cell) => Math.max(0, cell.start - ms, ms - cell.start - cell.duration) * this.pixelsPerMs;
    const alarm = (/** @type {Cell} */ cell) => Math.max(cell.state, CHANGED);
    return this.view.cells.filter((cell) => cell.host === host && distance(cell) <= SIGN_SIZE / 2)
      .sort((a, b) => alarm(b) - alarm(a) || distance(a) - distance(b)).at(0);
  }
}
