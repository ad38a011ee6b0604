// asc checks only code that is used. This uses what the protocol suite's probe does not.
import { Call, FileInfo, Op, Outcome, Value, sameBytes } from "../index";
export { randomSeed, reportAbort, wasible_call } from "../abi";

export function usesOps(call: Call): bool {
  const outcome = Op.readHandle(1).option("o").address("a").run();
  return call.arg(1, "name").isText && call.name != "" && sameBytes(outcome.data, outcome.stdout);
}

export function usesOutcome(o: Outcome): Value {
  const rest = [Value.texts([o.path, o.backup]), Value.int(o.handle), Value.bool(o.changed), o.http, o.identity];
  return Value.list(o.paths.concat(rest));
}

export function usesFileInfo(f: FileInfo): Value {
  return Value.list([
    Value.texts([f.owner, f.group, f.linkTarget, f.checksum]),
    Value.int(f.uid + f.gid + f.inode + f.device + f.rdev + f.links + f.blocks + f.blockSize + f.handle),
    Value.float(f.atime + f.mtime + f.ctime),
    Value.bool(f.exists && f.readable && f.writable && f.executable),
  ]);
}
