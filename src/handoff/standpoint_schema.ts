/** The shape of what a client says about where its reader stands. */
import * as z from "zod/mini";
import type { Standpoint } from "./standpoint.ts";
import { isProjectId } from "../home/layout.ts";
import { text } from "../operations/operation.ts";

const maybe = z.optional(text(4096));
const sample = { first: z.array(text(8192)), total: z.number() };
const dated = z.object({ subject: text(4096), at: z.number() });
const tree = {
  underWay: maybe,
  conflicts: z.object(sample),
  staged: z.object(sample),
  unstaged: z.object(sample),
  untracked: z.object(sample),
};

const FATE = z.object({
  edits: z.optional(z.enum(["uncommitted", "committed", "none"])),
  merged: z.optional(z.object({ into: text(4096), at: z.number() })),
  earlierMerged: z.optional(z.object({ branch: text(4096), into: text(4096), at: z.number() })),
  renamedTo: maybe,
  gone: z.optional(z.enum(["deleted", "absent"])),
  later: z.optional(z.object({ ...sample, at: z.number() })),
  reverted: z.optional(z.array(dated)),
  worktree: z.optional(z.object({ ...tree, path: text(4096) })),
});

export const STANDPOINT: z.ZodMiniType<Standpoint> = z.object({
  branch: maybe,
  folder: maybe,
  package: maybe,
  enclosing: z.optional(
    z.object({ project: text(80).check(z.refine(isProjectId)), path: text(4096) }),
  ),
  chosen: maybe,
  own: maybe,
  asking: maybe,
  git: z.optional(z.object({
    tree: z.optional(z.object(tree)),
    stashes: z.optional(z.object({ total: z.number(), latest: dated })),
    fates: z.record(text(200), FATE),
    problem: maybe,
  })),
});
