/**
 * Decodes slugs. Some hosts name a project's history folder after the project's path, with a dash
 * for every character that is not a letter or a digit: `/srv/my.shop` becomes `-srv-my-shop`. That
 * loses information, so decoding compares the slug with the folders on disk.
 */
import { pathToSlug } from "../hosts/shared/memory/files.ts";
import { isCheckoutTop } from "../projects/checkout.ts";
import { attempt } from "../system/errors.ts";
import { listFolder, statOf } from "../system/files.ts";

type Encode = (name: string) => string;

/** Some hosts also collapse a run of dashes into one, and trim the dashes at the ends. */
const encodeCollapsed: Encode = (name) =>
  pathToSlug(name).replace(/-+/g, "-").replace(/^-|-$/g, "");

/** The deepest existing folder that a slug leads to, and the part of the slug that is left over. */
export interface DecodedSlug {
  folder: string;
  rest: string;
}

const moreComplete = (a: DecodedSlug, b: DecodedSlug): DecodedSlug =>
  b.rest.length < a.rest.length ? b : a;

/**
 * Descends from `folder` into each subfolder whose encoded name starts `rest`, and returns the
 * result that leaves the least over.
 */
function decodeBelow(folder: string, rest: string, encode: Encode): DecodedSlug {
  let best = { folder, rest };
  for (const { name } of rest ? attempt(() => listFolder(`${folder}/`)) ?? [] : []) {
    const part = encode(name);
    const path = `${folder}/${name}`;
    if (!part || !`${rest}-`.startsWith(`${part}-`) || !statOf(path)?.isDirectory) continue;
    best = moreComplete(best, decodeBelow(path, rest.slice(part.length + 1), encode));
    if (!best.rest) break;
  }
  return best;
}

/** Returns the slug in a transcript's path, such as the folder name after `projects/`. */
export function slugIn(path: string): string | undefined {
  return /.*\/(?:projects|\.factory\/sessions)\/([\w.-]+)\//.exec(path)?.[1];
}

/**
 * Decodes a slug as far as its folders exist. A leading letter is also tried as a Windows drive.
 */
export function decodeSlug(slug: string): DecodedSlug {
  const [, drive, onDrive = ""] = /^([A-Za-z])--?(.+)/.exec(slug) ?? [];
  const starts = [["", slug], ...drive ? [[`${drive.toUpperCase()}:`, onDrive]] : []];
  let best = { folder: "", rest: slug };
  for (const encode of [pathToSlug, encodeCollapsed]) {
    for (const [root = "", rest = ""] of best.rest ? starts : []) {
      best = moreComplete(best, decodeBelow(root, encode(rest).replace(/^-/, ""), encode));
    }
  }
  return best;
}

/** Lists the paths that a slug could have meant, if its folder no longer exists. */
export function possiblePathsOf({ folder, rest }: DecodedSlug): string[] {
  const words = rest.split("-").filter(Boolean);
  const names = words.flatMap((_, index) =>
    ["-", "_", ".", " ", "/"].map((separator) => words.slice(0, index + 1).join(separator))
  );
  return [...new Set(names)].map((name) => `${folder}/${name}`);
}

/** Returns the path of a deleted worktree, if the slug contains the word "worktrees". */
export function deletedWorktreeOf({ folder, rest }: DecodedSlug): string | undefined {
  const name = /^-?(?:[a-z]+-)?worktrees-(.+)/.exec(rest)?.[1];
  if (name && isCheckoutTop(folder)) return `${folder}/.worktrees/${name}`;
  return /worktrees$/.test(folder) ? `${folder}/${rest}` : undefined;
}
