// What one result says, and the dialog that shows all of it.

const UNFINISHED_NOTE = "The run ended before this task did. It may have taken effect.";

/** @param {string} text */
function diffBlock(text) {
  const block = el("pre", "diff");
  const lines = text.split("\n");
  lines.forEach((line, i) => {
    const isHeader = /^--- before/.test(line) && /^\+\+\+ after/.test(lines[i + 1] ?? "") ||
      /^\+\+\+ after/.test(line) && /^--- before/.test(lines[i - 1] ?? "");
    const kind = isHeader || line[0] === "@" ? "quiet" : line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "";
    block.append(el("span", kind, line.replace(/\r$/, "\\r") + "\n"));
  });
  return block;
}

/** @param {string} title @param {number | undefined} text */
function textBlock(title, text, className = "") {
  return !!text && el("div", `block ${className}`, el("span", "quiet", title), el("pre", "", textOf(text)));
}

/** @param {Detail} detail @param {boolean} withData */
function detailBlocks(detail, withData) {
  return el("div", "",
    !!detail.delegate && el("p", "quiet", `Delegated to ${textOf(detail.delegate)}`),
    textBlock("message", detail.message),
    textBlock("exit status", detail.status),
    textBlock("cause", detail.cause),
    textBlock("stderr", detail.stderr),
    textBlock("stdout", detail.stdout),
    textBlock("where", detail.explanation, "source"),
    !!detail.diff && diffBlock(textOf(detail.diff)),
    withData && textBlock("result", detail.data),
    !!detail.lost && el("p", "notice", "Output was not kept: the report had reached its size limit."));
}

/** An item is drawn when it is opened, as a loop may have hundreds. @param {Detail} item */
function itemEntry(item) {
  const entry = el("details", "item", el("summary", "", badge(item.state), " ", el("b", "", textOf(item.label || item.message)),
    !!item.restored && el("span", "quiet", " in an earlier run")));
  entry.addEventListener("toggle", () => entry.append(detailBlocks(item, true)), { once: true });
  entry.open = item.state >= IGNORED || !!item.diff;
  return entry;
}

/** @param {Task} task */
function whereFrom(task) {
  return [task.handler && "handler", task.action, task.pos].filter(Boolean).join(" · ");
}

/** @param {Cell} cell */
function openResult(cell) {
  const items = cell.items.map((item) => run.details[item]);
  const loading = cell.loading > 0 ? ` and ${duration(cell.loading)} to load plugins` : "";
  const timing = isRestored(cell) ? "in an earlier run" : `began at ${duration(cell.start - cell.loading)}, took ${duration(cell.duration)}${loading}`;
  const retries = cell.retries > 0 ? `, after ${count(cell.retries, "failed attempt")}` : "";
  byId("result-title").replaceChildren(el("span", "", cell.task.name));
  byId("result-body").replaceChildren(el("div", "",
    el("p", "quiet", [whereFrom(cell.task), otherMode(cell)].filter(Boolean).join(" · ")),
    el("p", "", badge(cell.state), " on ", el("b", "", run.hosts[cell.host]), el("span", "quiet", ` · ${timing}${retries}`)),
    cell.state === UNFINISHED && el("p", "notice", UNFINISHED_NOTE),
    detailBlocks(run.details[cell.result], true),
    items.length > 0 && el("h3", "", count(items.length + cell.itemsLost, "item")),
    paged(el("div", ""), items, 100, itemEntry),
    cell.itemsLost > 0 && el("p", "notice", `${count(cell.itemsLost, "more item")} not kept.`)));
  resultDialog().showModal();
}

function resultDialog() {
  return /** @type {HTMLDialogElement} */ (byId("result"));
}

function setUpDialog() {
  const dialog = resultDialog();
  byId("close").addEventListener("click", () => dialog.close());
  // The backdrop counts as the dialog itself. A click would also come from selecting text.
  dialog.addEventListener("mousedown", (event) => {
    if (event.clientX < dialog.getBoundingClientRect().left) {
      event.preventDefault();
      dialog.close();
    }
  });
}
