// The file system that the wasm SQLite sees. Deno 1.41's own `node:fs` makes it misread files.
import { readAt, writeAll } from "../../src/system/files.ts";

const constants = { F_OK: 0, R_OK: 4, W_OK: 2, O_RDONLY: 0, O_RDWR: 2, O_CREAT: 64, O_EXCL: 128 };
const files = new Map();
let nextDescriptor = 3;

/** Other programs' databases. SQLite may think that it writes to them, but nothing gets through. */
export const foreign = new Set();
const isForeign = (path) => foreign.has(path.replace(/-(?:wal|journal)$/, ""));

function openSync(path, flags) {
  const readOnly = isForeign(path) || flags === "r";
  let file;
  try {
    file = Deno.openSync(path, { read: true, write: !readOnly, create: !readOnly, mode: 0o600 });
  } catch (error) {
    // A database that nobody has open has no log, which reads the same as an empty one.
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
  // The index is disposable, so it is never flushed.
  fsyncSync() {},
  // SQLite would lock by making a folder, which a killed process leaves behind. Callers already
  // hold a lock that dies with the process.
  mkdirSync() {},
  rmdirSync() {},
};
