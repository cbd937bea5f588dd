// The `node:fs` replacement for the wasm SQLite, which misreads files with Deno 1.41's `node:fs`.
import { readAt, writeAll } from "../../src/system/files.ts";

const constants = { F_OK: 0, R_OK: 4, W_OK: 2, O_RDONLY: 0, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128 };
const files = new Map();
let nextDescriptor = 3;

/** The paths of other programs' open databases. Writes to these files are silently discarded. */
export const foreignPaths = new Set();
const isForeign = (path) => foreignPaths.has(path.replace(/-(?:wal|journal)$/, ""));

function openSync(path, flags) {
  const readOnly = isForeign(path) || flags === "r";
  let file;
  try {
    file = Deno.openSync(path, { read: true, write: !readOnly, create: !readOnly, mode: 0o600 });
  } catch (error) {
    // A database that no program has open has no write-ahead log. Treat the log as empty.
    if (!readOnly || !path.endsWith("-wal")) throw error;
  }
  files.set(nextDescriptor, { file, readOnly });
  return nextDescriptor++;
}

export const fs = {
  constants,
  openSync,
  closeSync(descriptor) {
    files.get(descriptor).file?.close();
    files.delete(descriptor);
  },
  readSync(descriptor, buffer, _offset, length, position) {
    const { file } = files.get(descriptor);
    const bytes = file ? readAt(file, Number(position), length) : [];
    buffer.set(bytes);
    return bytes.length;
  },
  writeSync(descriptor, buffer, _offset, length, position) {
    const { file, readOnly } = files.get(descriptor);
    if (readOnly) return length;
    file.seekSync(Number(position), Deno.SeekMode.Start);
    writeAll(file, buffer);
    return length;
  },
  fstatSync: (descriptor) => files.get(descriptor).file?.statSync() ?? { size: 0 },
  ftruncateSync(descriptor, size) {
    const { file, readOnly } = files.get(descriptor);
    if (!readOnly) file.truncateSync(Number(size));
  },
  accessSync: (path) => void Deno.statSync(path),
  unlinkSync(path) {
    try {
      if (!isForeign(path)) Deno.removeSync(path);
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  },
  // The index can be rebuilt, so it is never flushed to disk.
  fsyncSync() {},
  // This SQLite locks by creating a folder, which a killed process would leave behind. Callers
  // already hold a lock that is released when the process ends, so these functions do nothing.
  mkdirSync() {},
  rmdirSync() {},
};
