/** Works out whether the argument of `why` is a commit, a file or a line of a file. */
import { dirname, isAbsolute, join, normalize } from "pathe";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { type Environment, isWithin, nativePath } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { realPath, statOf } from "../system/files.ts";
import { readLines } from "../system/lines.ts";
import { oneLine } from "../text/sanitise.ts";
import type { GitCommit } from "./evidence.ts";
import type { Repository } from "./repository.ts";

export interface FileTarget {
  /** Relative to the top of the work tree. */
  path: string;
  line?: number;
  /** Whether the file is in the work tree now. */
  exists: boolean;
  /** The submodule or nested repository that has the file. `path` is then relative to its top. */
  nested?: Checkout;
}

/** Matches `FILE:12`, and what editors and forges print: `FILE:12:5`, `FILE:12-20`, `FILE#L12`. */
const WITH_LINE = /^(.+?)(?::|#L)(\d{1,9})(?:[:,-]L?\d+)?:?$/s;

/** Resolves a path from the caller's folder, or else from the top of the work tree. */
function fileIn(env: Environment, checkout: Checkout | undefined, typed: string): FileTarget {
  if (!checkout) return { path: normalize(typed), exists: false };
  const { top, folder = "" } = checkout;
  const candidates = isAbsolute(typed)
    ? [normalize(nativePath(env.platform, typed))]
    : [join(top, folder, typed), join(top, typed)];
  const existing = candidates.find((path) => statOf(path));
  const chosen = existing ?? candidates[/^\.\.?[/\\]/.test(typed) ? 0 : candidates.length - 1] ??
    "";
  const file = isWithin(chosen, top) ? chosen : realPath(chosen);
  const refuse = (reason: string): Failure =>
    new Failure("USAGE", `"${oneLine(typed, 300)}" ${reason}`);
  if (!isWithin(file, top)) throw refuse(`is outside the project's folder, ${top}`);
  if (existing && statOf(existing)?.isDirectory) {
    throw refuse("is a folder: name a file or a commit");
  }
  const owner = existing && findCheckout(env, dirname(file));
  const nested = owner && owner.commonDir && owner.top !== top ? owner : undefined;
  return { path: file.slice((nested?.top ?? top).length + 1), exists: !!existing, nested };
}

/** An existing file wins over a branch or a commit of the same name. */
export async function resolveTarget(
  env: Environment,
  checkout: Checkout | undefined,
  repository: Repository | undefined,
  typed: string,
): Promise<FileTarget | GitCommit> {
  const [, name, line] = WITH_LINE.exec(typed) ?? [];
  const isFileName = !!checkout &&
    !!statOf(join(checkout.top, checkout.folder ?? "", typed))?.isFile;
  if (name && !isFileName) {
    if (Number(line) < 1) throw new Failure("USAGE", "Lines are counted from 1");
    return { ...fileIn(env, checkout, name), line: Number(line) };
  }
  const revision = /^https?:\/\/\S+\/commits?\/([0-9a-f]{7,64})\b/.exec(typed)?.[1] ?? typed;
  return !isFileName && await repository?.findCommit(revision) || fileIn(env, checkout, typed);
}

/** Reads the target's line from a file that git does not track. */
export function readLine(file: string, { path, line = 1 }: FileTarget): string {
  let number = 0;
  for (const { text = "" } of readLines(file, 0)) if (++number === line) return text;
  throw new Failure("USAGE", `${path} has no line ${line}: it ends at ${number}`);
}
