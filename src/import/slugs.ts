/** Some hosts name a project's folder by its path, with dashes for all else. That loses detail. */
import { attempt } from "../system/errors.ts";
import { exists, listFolder, statOf } from "../system/files.ts";

type Encode = (name: string) => string;

const exactly: Encode = (name) => name.replace(/[^A-Za-z0-9]/g, "-");
/** Some make one dash of several. */
const collapsed: Encode = (name) => exactly(name).replace(/-+/g, "-").replace(/^-|-$/g, "");

/** The deepest folder that exists on the way, and what is left of the slug after it. */
export interface Decoded {
  folder: string;
  rest: string;
}

const nearest = (a: Decoded, b: Decoded): Decoded => b.rest.length < a.rest.length ? b : a;

function decodeBelow(folder: string, rest: string, encode: Encode): Decoded {
  let best = { folder, rest };
  for (const { name } of rest ? attempt(() => listFolder(`${folder}/`)) ?? [] : []) {
    const part = encode(name);
    const path = `${folder}/${name}`;
    if (!part || !`${rest}-`.startsWith(`${part}-`) || !statOf(path)?.isDirectory) continue;
    best = nearest(best, decodeBelow(path, rest.slice(part.length + 1), encode));
    if (!best.rest) break;
  }
  return best;
}

/** The slug in a transcript's path. */
export function slugIn(path: string): string | undefined {
  return /.*\/(?:projects|\.factory\/sessions)\/([\w.-]+)\//.exec(path)?.[1];
}

export function decodeSlug(slug: string): Decoded {
  const [, drive, onDrive = ""] = /^([A-Za-z])--?(.+)/.exec(slug) ?? [];
  const starts = [["", slug], ...drive ? [[`${drive.toUpperCase()}:`, onDrive]] : []];
  let best = { folder: "", rest: slug };
  for (const encode of [exactly, collapsed]) {
    for (const [root = "", rest = ""] of best.rest ? starts : []) {
      best = nearest(best, decodeBelow(root, encode(rest).replace(/^-/, ""), encode));
    }
  }
  return best;
}

/** Paths that a slug may have stood for, where its folder is gone. */
export function spellingsOf({ folder, rest }: Decoded): string[] {
  const words = rest.split("-").filter(Boolean);
  const names = words.flatMap((_, index) =>
    ["-", "_", ".", " ", "/"].map((mark) => words.slice(0, index + 1).join(mark))
  );
  return [...new Set(names)].map((name) => `${folder}/${name}`);
}

/** The deleted worktree that a slug stands for, where its own words say that it was one. */
export function worktreeOf({ folder, rest }: Decoded): string | undefined {
  const name = /^-?(?:[a-z]+-)?worktrees-(.+)/.exec(rest)?.[1];
  if (name && exists(`${folder}/.git`)) return `${folder}/.worktrees/${name}`;
  return /worktrees$/.test(folder) ? `${folder}/${rest}` : undefined;
}
