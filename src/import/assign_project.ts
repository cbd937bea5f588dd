/**
 * Assigns the sessions of one import to projects. It remembers the repositories that earlier
 * sessions ran in, which helps to assign a session whose folder no longer exists.
 */
import { dirname, isAbsolute } from "pathe";
import type { Context } from "../home/context.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { absolutePath, nativePath } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import {
  chooseProject,
  type ProjectAssignment,
  type ProjectSignals,
  type SessionClues,
} from "./choose_project.ts";
import { slugIn } from "./slugs.ts";

export interface ProjectAssigner {
  /** Returns the existing folders that sessions ran in, and the top folders of their checkouts. */
  folders(): string[];
  /** Remembers a folder and its repository, if the folder exists. */
  addFolder(folder: string | undefined): void;
  /** Whether a session's folder exists. Other sessions are assigned last, when more is known. */
  hasExistingFolder(clues: SessionClues): boolean;
  /** Chooses a session's project. Results are cached. */
  assign(clues: SessionClues): Promise<ProjectAssignment>;
}

/** `fallback` applies to sessions that have no evidence of their own. */
export function newProjectAssigner(context: Context, fallback: ProjectSignals): ProjectAssigner {
  const { env, config } = context;
  const folders = new Set<string>();
  const repositories = new Map<string, Checkout>();
  const assignments = new Map<string, Promise<ProjectAssignment>>();
  const addFolder = (stated = ""): void => {
    const folder = nativePath(env.platform, stated);
    if (folders.has(folder) || !isAbsolute(folder) || !exists(folder)) return;
    const checkout = findCheckout(env, folder);
    folders.add(folder).add(checkout.top);
    if (checkout.commonDir) repositories.set(checkout.main, checkout);
  };
  // These folders are only candidates: a session's own evidence must still lead to them. Ignored
  // folders are included so that a session which belongs to one is excluded.
  addFolder(env.cwd);
  for (const entry of config.ignore) addFolder(absolutePath({ ...env, cwd: env.home }, entry));
  const hasExistingFolder = ({ transcriptCwd, roots = [] }: SessionClues): boolean => {
    const folder = transcriptCwd ?? roots[0];
    return !!folder && exists(folder);
  };
  return {
    folders: () => [...folders],
    addFolder,
    hasExistingFolder,
    async assign(clues) {
      const { transcriptCwd, roots, transcriptPath = "", remote, commit, branch } = clues;
      const location = transcriptCwd ?? slugIn(transcriptPath) ?? dirname(transcriptPath);
      const key = JSON.stringify([
        location,
        roots,
        remote,
        commit,
        hasExistingFolder(clues) || branch,
      ]);
      const assignment = assignments.get(key) ??
        chooseProject(context, { ...clues, ...fallback }, [...repositories.values()]);
      assignments.set(key, assignment);
      for (const folder of [transcriptCwd, ...roots ?? [], (await assignment).folder]) {
        addFolder(folder);
      }
      return await assignment;
    },
  };
}
