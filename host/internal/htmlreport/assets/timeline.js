// A lane for each host, with a bar for each task. A bar's height shows the result too, for readers who cannot tell the colours apart.

const AXIS_HEIGHT = 20;
const SIGN_SIZE = 14;
const LANE_FONT = "12px system-ui, sans-serif";

class Timeline {
  /** What ran in this run, and so has times. @type {{cells: Cell[], hosts: number[]}} */
  view = { cells: [], hosts: [] };
  names = new ShortNames(LANE_FONT);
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
    const isTimed = (/** @type {Cell} */ cell) => cell.matches && !isRestored(cell);
    this.view = { cells: view.cells.filter(isTimed), hosts: view.hosts };
    byId("timeline").hidden = this.view.cells.length === 0;
    const slowest = view.tasks.map((task) => task.cells.filter(isTimed)).filter((cells) => cells.length > 0)
      .map((cells) => ({ cells, time: timeTaken(cells) })).sort((a, b) => b.time - a.time).slice(0, 5);
    byId("slowest").replaceChildren(...slowest.map(({ cells, time }) => {
      const longest = cells.reduce((a, b) => (b.duration > a.duration ? b : a));
      const where = `on ${run.hosts[longest.host]}`;
      return el("li", "", el("span", "time", duration(time)), el("span", "", button("link", () => openResult(longest), longest.task.name), " ",
        el("span", "quiet", cells.length === 1 ? where : `on ${count(cells.length, "host")}; the longest was ${duration(longest.duration)}, ${where}`)));
    }));
    const loading = covered(this.view.cells.filter((cell) => cell.loading > 0).map((cell) => [cell.start - cell.loading, cell.loading]));
    byId("loading").textContent = loading > 0 ? `Loading plugins took ${duration(loading)}, drawn dotted. It counts towards no task.` : "";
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
    pen.font = LANE_FONT;
    pen.textBaseline = "middle";
    this.left = Math.round(Math.min(this.names.widest(view.hosts) + 8, Math.max(width / 4, Math.min(width * 0.4, 160))));
    this.pixelsPerMs = (width - this.left - SIGN_SIZE / 2) / Math.max(run.elapsed, 1);
    this.drawAxes(pen, width, height);
    this.drawLoading(pen);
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
      pen.fillText(visible(this.names.fit(this.view.hosts[lane], this.left - 8)), 0, this.middleOf(lane));
    }
  }

  /** @param {number} lane */
  middleOf(lane) {
    return AXIS_HEIGHT + (lane + 0.5) * this.laneHeight;
  }

  lanesByHost() {
    return new Map(this.view.hosts.map((host, lane) => [host, lane]));
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawLoading(pen) {
    const laneOf = this.lanesByHost();
    pen.strokeStyle = this.colour("quiet");
    pen.setLineDash([1, 3]);
    pen.beginPath();
    for (const cell of this.view.cells.filter(({ loading }) => loading > 0)) {
      const y = Math.floor(this.middleOf(laneOf.get(cell.host) ?? 0)) + 0.5;
      pen.moveTo(this.left + (cell.start - cell.loading) * this.pixelsPerMs, y);
      pen.lineTo(this.left + cell.start * this.pixelsPerMs, y);
    }
    pen.stroke();
  }

  /** The most alarming states are drawn last, so that they show where many bars share a pixel. @param {CanvasRenderingContext2D} pen */
  drawBars(pen) {
    const laneOf = this.lanesByHost();
    /** @type {Cell[][]} */
    const byState = STATES.map(() => []);
    for (const cell of this.view.cells) byState[cell.state].push(cell);
    byState.forEach((cells, state) => {
      const height = Math.max(1, Math.round(this.laneHeight * (state === SKIPPED ? 0.12 : state === OK ? 0.35 : 0.78)));
      pen.fillStyle = this.colour(state === CHANGED ? "amber" : state === PREDICTED ? "pale-amber" : STATES[state].name);
      pen.textAlign = "center";
      for (const cell of cells) {
        const x = this.left + cell.start * this.pixelsPerMs;
        const y = this.middleOf(laneOf.get(cell.host) ?? 0);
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
