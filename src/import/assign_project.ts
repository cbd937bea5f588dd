/**
 * Assigns the sessions of one import to projects. It remembers the repositories that earlier
 * sessions ran in, which helps to assign a session whose folder no longer exists.
 */
import { dirname, isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { absolutePath } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { type Clues, fileSession, type Filing, type ProjectSignals } from "./filing.ts";
import { slugIn } from "./slugs.ts";

export interface Filer {
  /** Returns the existing folders that sessions ran in, and the top folders of their checkouts. */
  folders(): string[];
  /** Remembers a folder and its repository, if the folder exists. */
  note(folder: string | undefined): void;
  /** Whether a session's folder exists. Other sessions are assigned last, when more is known. */
  isPlain(clues: Clues): boolean;
  /** Chooses a session's project. Results are cached. */
  file(clues: Clues): Promise<Filing>;
}

/** `fallback` applies to sessions that have no evidence of their own. */
export function newFiler(context: Context, fallback: ProjectSignals): Filer {
  const { env, config } = context;
  const folders = new Set<string>();
  const repositories = new Map<string, Checkout>();
  const filings = new Map<string, Promise<Filing>>();
  const note = (folder: string | undefined): void => {
    if (!folder || folders.has(folder) || !isAbsolute(folder) || !exists(folder)) return;
    const checkout = findCheckout(env, folder);
    folders.add(folder).add(checkout.top);
    if (checkout.commonDir) repositories.set(checkout.main, checkout);
  };
  // These folders are only candidates: a session's own evidence must still lead to them. Ignored
  // folders are included so that a session which belongs to one is excluded.
  note(env.cwd);
  for (const entry of config.ignore) note(absolutePath({ ...env, cwd: env.home }, entry));
  const isPlain = ({ transcriptCwd, roots = [] }: Clues): boolean => {
    const folder = transcriptCwd ?? roots[0];
    return !!folder && exists(folder);
  };
  return {
    folders: () => [...folders],
    note,
    isPlain,
    async file(clues) {
      const { transcriptCwd, roots, transcriptPath = "", remote, commit, branch } = clues;
      const place = transcriptCwd ?? slugIn(transcriptPath) ?? dirname(transcriptPath);
      const key = JSON.stringify([place, roots, remote, commit, isPlain(clues) || branch]);
      const filing = filings.get(key) ??
        fileSession(context, { ...clues, ...fallback }, [...repositories.values()]);
      filings.set(key, filing);
      for (const folder of [transcriptCwd, ...roots ?? [], (await filing).folder]) note(folder);
      return await filing;
    },
  };
}
