// The filter: what a query means, and which cells it lets through.

/** Returns a test of whether a cell's host, task or output holds a text. @param {string} text */
function textTest(text) {
  const pattern = new RegExp(literal(text), "i");
  const inHost = run.hosts.map((name) => pattern.test(name));
  const inTask = allTasks.map((t) => pattern.test(`${t.name} ${t.action} ${t.pos} ${run.plays[t.play].name}`));
  const inText = run.texts.map((kept) => pattern.test(kept));
  const inDetail = run.details.map((d) =>
    [d.label, d.delegate, d.message, d.status, d.cause, d.explanation, d.stdout, d.stderr, d.diff, d.data].some((number) => inText[number ?? 0]));
  return (/** @type {Cell} */ cell) =>
    inHost[cell.host] || inTask[cell.task.id] || inDetail[cell.result] || cell.items.some((item) => inDetail[item]);
}

/** The hosts that a word names: in full, or else in another letter case, or else without their domain. @param {string} word */
function hostsNamed(word) {
  const lower = word.toLowerCase();
  /** @type {((name: string) => boolean)[]} */
  const ways = [
    (name) => name === word,
    (name) => name.toLowerCase() === lower,
    (name) => name.toLowerCase().startsWith(`${lower}.`) && !/^[\d.]+$/.test(name),
  ];
  return ways.map((isNamed) => [...run.hosts.keys()].filter((host) => isNamed(run.hosts[host]))).find((hosts) => hosts.length > 0) ?? [];
}

/** The states that a word names. The terminal says "changed" in check mode too. @param {string} word */
function statesNamed(word) {
  const lower = word.toLowerCase();
  return [...STATES.keys()].filter((state) => STATES[state].label === lower || (state === PREDICTED && lower === "changed"));
}

/** Sorts the words of a query into hosts, states and texts. What is in quotes is a text. @param {string} query */
function parseQuery(query) {
  /** @type {{hosts: Set<number>, stateWords: string[], texts: string[]}} */
  const parsed = { hosts: new Set(), stateWords: [], texts: [] };
  for (const [word, quoted] of query.matchAll(/"([^"]+)"?|would change\b|\S+/gi)) {
    const hosts = hostsNamed(word);
    if (quoted) parsed.texts.push(quoted);
    else if (hosts.length > 0) hosts.forEach((host) => parsed.hosts.add(host));
    else if (statesNamed(word).length > 0) parsed.stateWords.push(word);
    else parsed.texts.push(word);
  }
  return parsed;
}

/** Marks the cells that match a query and have one of the chosen states. @param {string} query @param {Set<number>} chosen @returns {View} */
function applyFilter(query, chosen) {
  const { hosts, stateWords, texts } = parseQuery(query);
  const tests = texts.map(textTest);
  if (hosts.size > 0) tests.push((cell) => hosts.has(cell.host));
  if (chosen.size > 0) tests.push((cell) => chosen.has(cell.state));
  if (stateWords.length > 0) {
    const states = new Set(stateWords.flatMap(statesNamed));
    // Among other words it may be part of a message, as in "failed to connect".
    const asText = texts.length > 0 ? stateWords.map(textTest) : [];
    tests.push((cell) => states.has(cell.state) || asText.some((test) => test(cell)));
  }
  const filtered = tests.length > 0;
  const hostShown = run.hosts.map(() => !filtered);
  for (const task of allTasks) {
    for (const cell of task.cells) {
      cell.matches = tests.every((test) => test(cell));
      hostShown[cell.host] ||= cell.matches;
    }
  }
  return {
    cells: allTasks.flatMap((task) => task.cells.filter((cell) => cell.matches)),
    tasks: allTasks.filter((task) => task.cells.some((cell) => cell.matches)),
    hosts: [...run.hosts.keys()].filter((host) => hostShown[host]),
    named: hosts,
    filtered,
  };
}

function filterInput() {
  return /** @type {HTMLInputElement} */ (byId("filter"));
}

/** Shows one host alone. @param {number} host */
function chooseHost(host) {
  filterInput().value = run.hosts[host];
  filterInput().dispatchEvent(new Event("input"));
  filterInput().focus();
}
