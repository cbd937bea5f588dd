/** Plans the change to one file, from its current content and the pieces to add and remove. */
import { dirname } from "pathe";
import { vaultPath } from "../home/layout.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { describeError } from "../system/errors.ts";
import { modeOf, readBytes, realPath, statOf } from "../system/files.ts";
import { checksum } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { decode, encode, encodeLike, isUtf8, sameBytes } from "../system/text.ts";
import { redact } from "../text/redact.ts";
import { addPiece, countOccurrences, removePiece, type SharedPiece } from "./editing.ts";
import { refusedEditError } from "./formats/splicer.ts";
import { isCarryoverFile, isCarryoverSkill } from "./ownership.ts";
import type { Piece } from "./pieces.ts";
import { type FileReceipt, readBackup } from "./receipts.ts";

/**
 * What to do when existing content differs: `skip` leaves it, `update` replaces carryover's own
 * content, and `force` also replaces a file that is not carryover's.
 */
export type ConflictPolicy = "skip" | "update" | "force";

/** The pieces to add to one file and to remove from it. */
export interface FileEdits {
  /** The real path of the file, with all symbolic links resolved. */
  resolvedPath: string;
  add: Piece[];
  remove: Piece[];
  /** Whether any installation still has a piece in the file afterwards. */
  stillUsed: boolean;
  receipt?: FileReceipt;
}

export interface FileChange extends FileEdits {
  outcome: "change" | "unchanged" | "skipped" | "refused";
  reason?: string;
  /** The file's content before and after the change. Undefined means that the file is absent. */
  before?: Uint8Array;
  after?: Uint8Array;
  /** The permission bits of an existing or restored file. A new file follows the umask. */
  mode?: number;
  executable?: boolean;
  /** Set when the content to be replaced or deleted includes text that carryover did not write. */
  needsBackup?: boolean;
  /** Set when a file to be replaced is the user's own, or was edited after it was installed. */
  isConflict?: boolean;
  /** Set when the file goes back to the bytes that it had before the install. */
  isRestored?: boolean;
}

type PlannedContent =
  & Pick<FileChange, "after" | "mode" | "executable" | "needsBackup" | "isConflict" | "isRestored">
  & {
    skipped?: string;
  };

/** Whether a file's content is exactly what an install wrote, with no later edits. */
export const isPristine = (receipt: FileReceipt | undefined, bytes: Uint8Array): boolean =>
  !!receipt?.pristine.includes(checksum(bytes));

/** Plans a file that carryover writes in full, such as a plugin or a skill. */
function planWholeFile(
  edits: FileEdits,
  before: Uint8Array | undefined,
  policy: ConflictPolicy,
): PlannedContent {
  const piece = edits.add.find((piece) => piece.type === "file");
  const filePiece = piece ?? edits.remove.find((piece) => piece.type === "file");
  const text = before && decode(before);
  // Git may have converted the line endings. That difference matters only in an executable script.
  const isUpToDate = !!before && isUtf8(before) &&
    (filePiece?.executable ? text : text?.replaceAll("\r\n", "\n")) === filePiece?.text;
  const isUnedited = !before || (isUpToDate && text !== "") || isPristine(edits.receipt, before);
  const hasCarryoverContent = filePiece?.channel === "skills" ? isCarryoverSkill : isCarryoverFile;
  const isOwnedByCarryover = isUnedited || hasCarryoverContent(text ?? "");
  const needsBackup = !isUnedited;
  if (!piece) {
    if (!isOwnedByCarryover) {
      return { after: before, skipped: "the file at this path is not carryover's" };
    }
    const original = edits.receipt && readBackup(edits.receipt);
    const restored = original && !hasCarryoverContent(decode(original)) ? original : undefined;
    return { after: restored, mode: edits.receipt?.mode, needsBackup, isRestored: !!restored };
  }
  const { executable } = piece;
  if (isUpToDate) return { after: before, executable };
  if (before && policy === "skip") {
    return { after: before, skipped: "it differs, and the conflict policy is skip" };
  }
  if (!isOwnedByCarryover && policy !== "force") {
    throw refusedEditError(
      "a file that is not carryover's is in the way: only --force on the command line replaces it, after a backup",
    );
  }
  // Without a receipt, carryover's own file may differ only because another release wrote it.
  const isConflict = needsBackup && (!isOwnedByCarryover || !!edits.receipt);
  return { after: encode(piece.text), executable, needsBackup, isConflict };
}

/**
 * Plans a file that also holds the user's content. If the last piece is being removed and nobody
 * has edited the file since the install, starts from the backup, which restores the exact bytes.
 */
function planSharedFile(
  edits: FileEdits,
  before: Uint8Array | undefined,
  policy: ConflictPolicy,
): PlannedContent {
  const { receipt } = edits;
  const original = receipt && readBackup(receipt);
  const isOriginalKnown = !!receipt && (!!original || receipt.backup === undefined);
  const canRestoreOriginal = !edits.stillUsed && !!before && isOriginalKnown &&
    isPristine(receipt, before);
  const startBytes = canRestoreOriginal ? original : before;
  if (startBytes && !isUtf8(startBytes)) throw refusedEditError("it is not UTF-8");
  const startText = startBytes ? decode(startBytes) : "";
  let text = startText;
  let skipped: string | undefined;
  // Remove default keys (such as `version`) last, once it is known whether other content remains.
  const removals = (edits.remove as SharedPiece[]).toSorted((a, b) =>
    Number(a.type === "default") - Number(b.type === "default")
  );
  for (const piece of removals) {
    if (piece.type !== "default" || text !== startText) {
      text = removePiece(text, piece, original && decode(original));
    }
  }
  for (const piece of edits.add as SharedPiece[]) {
    const added = addPiece(text, piece);
    if (added === text || policy !== "skip" || !countOccurrences(text, piece)) text = added;
    else skipped = "our entry differs, and the conflict policy is skip";
  }
  if (text === startText) return { after: startBytes, skipped, isRestored: canRestoreOriginal };
  const isEmptyLeftover = /^\s*(?:\{\s*\})?\s*$/.test(text) && receipt?.backup === undefined;
  return { after: isEmptyLeftover ? undefined : encodeLike(startBytes ?? new Uint8Array(), text) };
}

function assertWritable(resolvedPath: string): void {
  const mode = (path: string): number => statOf(path)?.mode ?? 0o222;
  if ((mode(resolvedPath) & 0o222) === 0) throw refusedEditError("it is read-only");
  let folder = dirname(resolvedPath);
  while (!statOf(folder) && dirname(folder) !== folder) folder = dirname(folder);
  if (!statOf(folder)?.isDirectory) throw refusedEditError(`"${folder}" is not a folder`);
  if (Deno.build.os !== "windows" && (mode(folder) & 0o222) === 0) {
    throw refusedEditError("its folder is read-only");
  }
}

export function planFile(env: Environment, edits: FileEdits, policy: ConflictPolicy): FileChange {
  const change: FileChange = { ...edits, outcome: "unchanged" };
  const [piece] = [...edits.add, ...edits.remove];
  try {
    const vault = realPath(vaultPath(env));
    const ownedPath = piece?.channel === "skills"
      ? dirname(edits.resolvedPath)
      : edits.resolvedPath;
    if (isWithin(edits.resolvedPath, vault) || isWithin(vault, ownedPath)) {
      throw refusedEditError(`it overlaps the vault "${vault}"`);
    }
    const info = statOf(edits.resolvedPath);
    if (info && !info.isFile) throw refusedEditError("it is not a regular file");
    if (info && info.size > LIMITS.configFile) {
      throw refusedEditError(`it is larger than ${LIMITS.configFile} bytes`);
    }
    change.before = readBytes(edits.resolvedPath);
    const planned = (piece?.type === "file" ? planWholeFile : planSharedFile)(
      edits,
      change.before,
      policy,
    );
    const mode = modeOf(edits.resolvedPath);
    const lacksExecuteBit = mode !== undefined && planned.executable &&
      env.platform !== "windows" &&
      (mode & 0o100) === 0;
    Object.assign(change, {
      after: planned.after,
      // Add the execute bit for the owner, and for the group and others if they have the read bit.
      mode: lacksExecuteBit ? mode | 0o100 | (mode & 0o044) >> 2 : planned.mode ?? mode,
      executable: planned.executable,
      needsBackup: planned.needsBackup,
      isConflict: planned.isConflict,
      isRestored: planned.isRestored,
    });
    if (sameBytes(change.before, change.after) && !lacksExecuteBit) {
      return planned.skipped ? { ...change, outcome: "skipped", reason: planned.skipped } : change;
    }
    assertWritable(edits.resolvedPath);
    return { ...change, outcome: "change" };
  } catch (error) {
    return { ...change, outcome: "refused", reason: redact(describeError(error)) };
  }
}
