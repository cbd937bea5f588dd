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
import { addPiece, copiesOf, removePiece, type SharedPiece } from "./editing.ts";
import { refusal } from "./formats/splicer.ts";
import { isOurFile, isOurSkill } from "./ownership.ts";
import type { Piece } from "./pieces.ts";
import { type FileReceipt, readBackup } from "./receipts.ts";

/**
 * What to do when existing content differs: `skip` leaves it, `update` replaces carryover's own
 * content, and `force` also replaces a file that is not carryover's.
 */
export type Policy = "skip" | "update" | "force";

/** The pieces to add to one file and to remove from it. */
export interface FileWork {
  /** The real path of the file, with all symbolic links resolved. */
  real: string;
  add: Piece[];
  remove: Piece[];
  /** Whether any installation still has a piece in the file afterwards. */
  stillUsed: boolean;
  receipt?: FileReceipt;
}

export interface Change extends FileWork {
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
}

type Verdict = Pick<Change, "after" | "mode" | "executable" | "needsBackup"> & { skipped?: string };

/** Whether a file's content is exactly what an install wrote, with no later edits. */
export const isPristine = (receipt: FileReceipt | undefined, bytes: Uint8Array): boolean =>
  !!receipt?.pristine.includes(checksum(bytes));

/** Plans a file that carryover writes in full, such as a plugin or a skill. */
function planWholeFile(work: FileWork, before: Uint8Array | undefined, policy: Policy): Verdict {
  const piece = work.add.find((piece) => piece.type === "file");
  const current = piece ?? work.remove.find((piece) => piece.type === "file");
  const text = before && decode(before);
  // Git may have converted the line endings. That difference matters only in an executable script.
  const same = !!before && isUtf8(before) &&
    (current?.executable ? text : text?.replaceAll("\r\n", "\n")) === current?.text;
  const isUnedited = !before || (same && text !== "") || isPristine(work.receipt, before);
  const isOurs = current?.channel === "skills" ? isOurSkill : isOurFile;
  const ours = isUnedited || isOurs(text ?? "");
  const needsBackup = !isUnedited;
  if (!piece) {
    if (!ours) return { after: before, skipped: "the file at this path is not carryover's" };
    const original = work.receipt && readBackup(work.receipt);
    const restored = original && !isOurs(decode(original)) ? original : undefined;
    return { after: restored, mode: work.receipt?.mode, needsBackup };
  }
  const { executable } = piece;
  if (same) return { after: before, executable };
  if (before && policy === "skip") {
    return { after: before, skipped: "it differs, and the conflict policy is skip" };
  }
  if (!ours && policy !== "force") {
    throw refusal(
      "a file that is not carryover's is in the way: only --force on the command line replaces it, after a backup",
    );
  }
  return { after: encode(piece.text), executable, needsBackup };
}

/**
 * Plans a file that also holds the user's content. If the last piece is being removed and nobody
 * has edited the file since the install, starts from the backup, which restores the exact bytes.
 */
function planSharedFile(work: FileWork, before: Uint8Array | undefined, policy: Policy): Verdict {
  const { receipt } = work;
  const original = receipt && readBackup(receipt);
  const isKnown = !!receipt && (!!original || receipt.backup === undefined);
  const restoring = !work.stillUsed && !!before && isKnown && isPristine(receipt, before);
  const start = restoring ? original : before;
  if (start && !isUtf8(start)) throw refusal("it is not UTF-8");
  const first = start ? decode(start) : "";
  let text = first;
  let skipped: string | undefined;
  // Remove default keys (such as `version`) last, once it is known whether other content remains.
  const removals = (work.remove as SharedPiece[]).toSorted((a, b) =>
    Number(a.type === "default") - Number(b.type === "default")
  );
  for (const piece of removals) {
    if (piece.type !== "default" || text !== first) {
      text = removePiece(text, piece, original && decode(original));
    }
  }
  for (const piece of work.add as SharedPiece[]) {
    const added = addPiece(text, piece);
    if (added === text || policy !== "skip" || !copiesOf(text, piece)) text = added;
    else skipped = "our entry differs, and the conflict policy is skip";
  }
  if (text === first) return { after: start, skipped };
  const isHusk = /^\s*(?:\{\s*\})?\s*$/.test(text) && receipt?.backup === undefined;
  return { after: isHusk ? undefined : encodeLike(start ?? new Uint8Array(), text) };
}

function checkWritable(real: string): void {
  const mode = (path: string): number => statOf(path)?.mode ?? 0o222;
  if ((mode(real) & 0o222) === 0) throw refusal("it is read-only");
  let folder = dirname(real);
  while (!statOf(folder) && dirname(folder) !== folder) folder = dirname(folder);
  if (!statOf(folder)?.isDirectory) throw refusal(`"${folder}" is not a folder`);
  if (Deno.build.os !== "windows" && (mode(folder) & 0o222) === 0) {
    throw refusal("its folder is read-only");
  }
}

export function planFile(env: Environment, work: FileWork, policy: Policy): Change {
  const change: Change = { ...work, outcome: "unchanged" };
  const [piece] = [...work.add, ...work.remove];
  try {
    const vault = realPath(vaultPath(env));
    const owned = piece?.channel === "skills" ? dirname(work.real) : work.real;
    if (isWithin(work.real, vault) || isWithin(vault, owned)) {
      throw refusal(`it overlaps the vault "${vault}"`);
    }
    const info = statOf(work.real);
    if (info && !info.isFile) throw refusal("it is not a regular file");
    if (info && info.size > LIMITS.configFile) {
      throw refusal(`it is larger than ${LIMITS.configFile} bytes`);
    }
    change.before = readBytes(work.real);
    const verdict = (piece?.type === "file" ? planWholeFile : planSharedFile)(
      work,
      change.before,
      policy,
    );
    const mode = modeOf(work.real);
    const lacksMode = mode !== undefined && verdict.executable && env.platform !== "windows" &&
      (mode & 0o100) === 0;
    Object.assign(change, {
      after: verdict.after,
      // Add the execute bit for the owner, and for the group and others if they have the read bit.
      mode: lacksMode ? mode | 0o100 | (mode & 0o044) >> 2 : verdict.mode ?? mode,
      executable: verdict.executable,
      needsBackup: verdict.needsBackup,
    });
    if (sameBytes(change.before, change.after) && !lacksMode) {
      return verdict.skipped ? { ...change, outcome: "skipped", reason: verdict.skipped } : change;
    }
    checkWritable(work.real);
    return { ...change, outcome: "change" };
  } catch (error) {
    return { ...change, outcome: "refused", reason: redact(describeError(error)) };
  }
}
