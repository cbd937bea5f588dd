/**
 * Reads what git cannot tell about a jj workspace from jj's own files: the working-copy commit and
 * the sparse patterns. carryover may start no program but git, and starting jj would snapshot the
 * user's files.
 */
import { bytesToHex } from "@noble/hashes/utils.js";
import { attempt } from "../system/errors.ts";
import { readBytes } from "../system/files.ts";
import { decode } from "../system/text.ts";
import type { Checkout } from "./checkout.ts";

const WIRE_TYPE = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 };
/** The field numbers in jj's `local_working_copy.proto` and `simple_op_store.proto`. */
const FIELD = {
  checkout: { operationId: 2, workspaceName: 3 },
  operation: { viewId: 1 },
  view: { workingCopyCommits: 8 },
  mapEntry: { key: 1, value: 2 },
  treeState: { sparsePatterns: 3 },
  sparsePatterns: { prefixes: 1 },
};

/** Returns the values of one string, bytes or message field of a Protocol Buffers message. */
function valuesOf(message: Uint8Array | undefined, field: number): Uint8Array[] {
  const values: Uint8Array[] = [];
  let offset = 0;
  const readVarint = (): number => {
    for (let value = 0, factor = 1;; factor *= 128) {
      const byte = message?.[offset++] ?? 0;
      value += (byte & 127) * factor;
      if (byte < 128) return value;
    }
  };
  while (message && offset < message.length) {
    const tag = readVarint();
    const wireType = tag % 8;
    if (wireType === WIRE_TYPE.varint) readVarint();
    else if (wireType === WIRE_TYPE.fixed64) offset += 8;
    else if (wireType === WIRE_TYPE.fixed32) offset += 4;
    else if (wireType !== WIRE_TYPE.bytes) return [];
    else {
      const length = readVarint();
      if (Math.floor(tag / 8) === field) values.push(message.subarray(offset, offset + length));
      offset += length;
    }
  }
  return values;
}

const readMessage = (path: string): Uint8Array | undefined => attempt(() => readBytes(path));

function idIn(message: Uint8Array | undefined, field: number): string {
  return bytesToHex(valuesOf(message, field)[0] ?? new Uint8Array());
}

/**
 * Returns the id of the commit that jj calls `@` in this workspace, or undefined if jj's files do
 * not say. The workspace names the operation that last updated its files, the operation names a
 * view of the repository, and the view has one commit for each workspace.
 */
export function workingCopyCommit({ top, jjRepo }: Checkout): string | undefined {
  const workspace = readMessage(`${top}/.jj/working_copy/checkout`);
  const [name] = valuesOf(workspace, FIELD.checkout.workspaceName).map((bytes) => decode(bytes));
  const operation = readMessage(
    `${jjRepo}/op_store/operations/${idIn(workspace, FIELD.checkout.operationId)}`,
  );
  const view = readMessage(`${jjRepo}/op_store/views/${idIn(operation, FIELD.operation.viewId)}`);
  const entry = valuesOf(view, FIELD.view.workingCopyCommits).find((entry) =>
    valuesOf(entry, FIELD.mapEntry.key).some((key) => decode(key) === name)
  );
  return /^[0-9a-f]{40,64}$/.exec(idIn(entry, FIELD.mapEntry.value))?.[0];
}

/** Returns the paths that `jj sparse` keeps on disk, or undefined if all files are on disk. */
export function sparsePaths({ top }: Checkout): string[] | undefined {
  const treeState = readMessage(`${top}/.jj/working_copy/tree_state`);
  const [patterns] = valuesOf(treeState, FIELD.treeState.sparsePatterns);
  const paths = valuesOf(patterns, FIELD.sparsePatterns.prefixes).map((bytes) => decode(bytes));
  return !patterns || paths.includes("") ? undefined : paths;
}
