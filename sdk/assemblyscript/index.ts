// The AssemblyScript SDK for wasible plugins. A plugin registers its entry points at
// the top level, and has the line: export { wasible_call } from "./sdk";
export { wasible_call } from "./abi";
export { Call, Task, registerFilter, registerLookup, registerModule, registerTest, warn } from "./entry";
export { Http, Op, Tls, batch, log } from "./op";
export { Code, Failure, FileInfo, Outcome } from "./outcome";
export { Stream } from "./stream";
export { Kind, Value, sameBytes } from "./value";
