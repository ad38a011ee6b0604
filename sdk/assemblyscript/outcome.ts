// What operations give back. A field that an operation does not set is empty.
import { Value } from "./value";

/** The protocol's error codes. */
export namespace Code {
  export const Failed = "failed";
  export const Invalid = "invalid";
  export const Refused = "refused";
  export const NotFound = "not_found";
  export const Permission = "permission";
  export const Conflict = "conflict";
  export const Rejected = "rejected";
  export const Timeout = "timeout";
  export const Skipped = "skipped";
  export const Undefined = "undefined";
  export const Unreachable = "unreachable";
}

/** The error of an operation. */
export class Failure {
  constructor(readonly code: string, readonly message: string) {}
}

/** The result of one operation. AssemblyScript cannot catch, so look at `error` first. */
export class Outcome {
  constructor(readonly fields: Value) {}

  get error(): Failure | null {
    const error = this.fields.get("error");
    return error.isNull ? null : new Failure(error.get("code").asText(), error.get("message").asText());
  }

  get info(): FileInfo {
    return new FileInfo(this.fields.get("info"));
  }

  get entries(): FileInfo[] {
    return this.fields.get("entries").items.map<FileInfo>((entry: Value) => new FileInfo(entry));
  }

  get data(): Uint8Array { return this.fields.get("data").asBytes(); }
  get digest(): string { return this.fields.get("digest").asText(); }
  get path(): string { return this.fields.get("path").asText(); }
  get paths(): Value[] { return this.fields.get("paths").items; }
  get backup(): string { return this.fields.get("backup").asText(); }
  get handle(): i64 { return this.fields.get("handle").asInt(); }
  get changed(): bool { return this.fields.get("changed").asBool(); }
  get rc(): i64 { return this.fields.get("rc").asInt(); }
  get stdout(): Uint8Array { return this.fields.get("stdout").asBytes(); }
  get stderr(): Uint8Array { return this.fields.get("stderr").asBytes(); }
  get http(): Value { return this.fields.get("http"); }
  get identity(): Value { return this.fields.get("identity"); }
  get value(): Value { return this.fields.get("value"); }
}

/** Describes a file. Its type is file, directory, link, char, block, fifo or socket. */
export class FileInfo {
  constructor(readonly fields: Value) {}

  get exists(): bool { return this.type != ""; }
  get path(): string { return this.fields.get("path").asText(); }
  get type(): string { return this.fields.get("type").asText(); }
  get mode(): i64 { return this.fields.get("mode").asInt(); }
  get uid(): i64 { return this.fields.get("uid").asInt(); }
  get gid(): i64 { return this.fields.get("gid").asInt(); }
  get owner(): string { return this.fields.get("owner").asText(); }
  get group(): string { return this.fields.get("group").asText(); }
  get size(): i64 { return this.fields.get("size").asInt(); }
  get atime(): f64 { return this.fields.get("atime").asFloat(); }
  get mtime(): f64 { return this.fields.get("mtime").asFloat(); }
  get ctime(): f64 { return this.fields.get("ctime").asFloat(); }
  get inode(): i64 { return this.fields.get("inode").asInt(); }
  get device(): i64 { return this.fields.get("device").asInt(); }
  get rdev(): i64 { return this.fields.get("rdev").asInt(); }
  get links(): i64 { return this.fields.get("links").asInt(); }
  get blocks(): i64 { return this.fields.get("blocks").asInt(); }
  get blockSize(): i64 { return this.fields.get("block_size").asInt(); }
  get readable(): bool { return this.fields.get("readable").asBool(); }
  get writable(): bool { return this.fields.get("writable").asBool(); }
  get executable(): bool { return this.fields.get("executable").asBool(); }
  get linkTarget(): string { return this.fields.get("link_target").asText(); }
  get checksum(): string { return this.fields.get("checksum").asText(); }
  get handle(): i64 { return this.fields.get("handle").asInt(); }
}
