/** Filing the sessions of one import, each with the help of what the others have shown. */
import { dirname, isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { absolutePath } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { type Clues, fileSession, type Filing, type ProjectSignals } from "./filing.ts";
import { slugIn } from "./slugs.ts";

export interface Filer {
  /** The folders that sessions are known to have run in, and their repositories' tops. */
  folders(): string[];
  note(folder: string | undefined): void;
  /** Whether it names a folder that is there. The others are filed last, when most is known. */
  isPlain(clues: Clues): boolean;
  file(clues: Clues): Promise<Filing>;
}

/** `fallback` is for sessions that give no evidence. */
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
  // These are only candidates: a session must still point to one. An ignored one keeps it out.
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
