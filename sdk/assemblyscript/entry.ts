// What entry points are given, and how their answers become a response.
import { Code } from "./outcome";
import { resetStreams } from "./stream";
import { Value } from "./value";

const modules = new Map<string, (task: Task) => void>();
const filters = new Map<string, (call: Call) => Value>();
const tests = new Map<string, (call: Call) => bool>();
const lookups = new Map<string, (call: Call) => Value[]>();

let response = Value.dict();

// Each takes the entry's name in the manifest.
export function registerModule(name: string, run: (task: Task) => void): void { modules.set(name, run); }
export function registerFilter(name: string, run: (call: Call) => Value): void { filters.set(name, run); }
export function registerTest(name: string, run: (call: Call) => bool): void { tests.set(name, run); }
export function registerLookup(name: string, run: (call: Call) => Value[]): void { lookups.set(name, run); }

/** Shows the operator a warning. */
export function warn(text: string): void {
  response.get("warnings").push(Value.text(text));
}

function setError(message: string, code: string): void {
  response.set("error", Value.dict().set("code", Value.text(code)).set("message", Value.text(message)));
}

abstract class Request {
  constructor(protected fields: Value) {
    if (fields.get("options").isNull) fields.set("options", Value.dict());
  }

  get name(): string { return this.fields.get("name").asText(); }
  /** Keyword arguments, or a module's options: checked against the manifest, with defaults filled in. */
  get options(): Value { return this.fields.get("options"); }

  /** Makes the request fail, whatever the entry point then returns. To throw is to crash. */
  fail(message: string, code: string = Code.Failed): void {
    setError(message, code);
  }
}

/** One use of a filter, test or lookup. */
export class Call extends Request {
  /** A filter's or test's input and then its arguments, or a lookup's terms. */
  get args(): Value[] { return this.fields.get("args").items; }
  get input(): Value { return this.args[0]; }

  /** An argument that may be given by position (the input is 0) or by name, or none. */
  arg(position: i32, name: string): Value {
    return position < this.args.length ? this.args[position] : this.options.get(name);
  }
}

/** One run of a module on one host. */
export class Task extends Request {
  /** The inventory name. */
  get host(): string { return this.fields.get("host").asText(); }
  /** The host that stands in as the target, if the task is delegated. */
  get delegate(): string { return this.fields.get("delegate").asText(); }
  /** Predict changes and make none. */
  get check(): bool { return this.fields.get("check").asBool(); }
  get diff(): bool { return this.fields.get("diff").asBool(); }
  get verbosity(): i64 { return this.fields.get("verbosity").asInt(); }
  /** The time limit, if the module is to detach. */
  get asyncSeconds(): i64 { return this.fields.get("async").asInt(); }
  /** What the task reports, even if the module fails. */
  get result(): Value { return response.get("value"); }

  /** Whether the task itself set an option. */
  given(option: string): bool {
    return this.fields.get("given").items.map<string>((name: Value) => name.asText()).includes(option);
  }

  /** Reports that the host was changed, or in check mode would be. */
  changed(): void {
    this.result.set("changed", Value.bool(true));
  }

  /** Shows a change under --diff. Before and after are both text or both dicts. */
  addDiff(header: string, before: Value, after: Value): void {
    if (!this.diff) return;
    if (!this.result.has("diff")) this.result.set("diff", Value.list());
    const diff = Value.dict().set("before_header", Value.text(header)).set("after_header", Value.text(header));
    this.result.get("diff").push(diff.set("before", before).set("after", after));
  }

  /** Makes another module carry out the task once this one has returned. */
  handOver(module: string, options: Value): void {
    response.set("handover", Value.dict().set("module", Value.text(module)).set("options", options));
  }
}

export function respond(request: Value): Value {
  response = Value.dict().set("warnings", Value.list());
  resetStreams();
  const kind = request.get("kind").asText();
  const name = request.get("name").asText();
  if (kind == "module" && modules.has(name)) {
    response.set("value", Value.dict());
    modules.get(name)(new Task(request));
  } else if (kind == "filter" && filters.has(name)) {
    response.set("value", filters.get(name)(new Call(request)));
  } else if (kind == "test" && tests.has(name)) {
    response.set("value", Value.bool(tests.get(name)(new Call(request))));
  } else if (kind == "lookup" && lookups.has(name)) {
    response.set("value", Value.list(lookups.get(name)(new Call(request))));
  } else {
    setError(`the plugin registers no ${kind} named ${name}`, Code.Invalid);
  }
  return response;
}
