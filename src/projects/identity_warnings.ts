/**
 * Warnings that a checkout may have been assigned to the wrong project, with commands to fix that.
 */
import type { Environment } from "../system/environment.ts";
import { trustCommand } from "../system/git.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { DAY } from "../system/time.ts";
import { checkoutNotePath, readCheckoutNote } from "./checkout_note.ts";
import { type Project, storedProject } from "./projects.ts";

const URGENT_FOR_MS = 7 * DAY;
const MAX_WARNINGS = 3;

export interface IdentityWarning {
  problem: string;
  /** When to run the command `fix`, such as "If you trust the folder". */
  condition: string;
  fix: string;
  /** Whether to show the warning even when the user has not asked for diagnostics. */
  isUrgent: boolean;
}

export function identityWarnings(
  env: Environment,
  { id, by, checkout }: Project,
): IdentityWarning[] {
  const note = checkout && readCheckoutNote(checkoutNotePath(env, checkout.main));
  if (!note) return [];
  const { refused, apart = { ids: [], since: 0 }, leftOnServer = { ids: [], since: 0 } } = note;
  const separateIds = new Set(apart.ids.flatMap((other) => storedProject(env, other)?.id ?? []));
  separateIds.delete(id);
  const refusal = {
    problem:
      "git refuses this folder, which another user owns, so its repository's memory is not found",
    condition: "If you trust the folder",
    fix: trustCommand(checkout.jjRepo && checkout.commonDir || checkout.top),
    isUrgent: true,
  };
  return [
    ...refused && by === "path" ? [refusal] : [],
    ...[...separateIds].slice(0, MAX_WARNINGS).map((other) => ({
      problem:
        `Project ${other} shares only a path or a first commit with this one, so its memory ` +
        "is kept apart",
      condition: "If you know that they are one project",
      fix: pasteableCommand(["project", "link", checkout.main, other]),
      isUrgent: env.now() - apart.since < URGENT_FOR_MS,
    })),
    ...leftOnServer.ids.slice(0, MAX_WARNINGS).map((former) => ({
      problem: `A folder of this jj repository used to be the project ${former}`,
      condition: "If the server has memory under that id, join the two on the server",
      fix: pasteableCommand(["project", "link", former, id]),
      isUrgent: env.now() - leftOnServer.since < URGENT_FOR_MS,
    })),
  ];
}

export const identityWarningLine = ({ problem, condition, fix }: IdentityWarning): string =>
  `${problem}. ${condition}: ${fix}`;

export function urgentIdentityWarnings(env: Environment, project: Project): string[] {
  return identityWarnings(env, project).filter(({ isUrgent }) => isUrgent).map(identityWarningLine);
}
