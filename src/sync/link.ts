/** Making two projects one. */
import type { Context } from "../home/context.ts";
import { type Project, readProject, storedProject, storeProject } from "../projects/projects.ts";
import { Failure } from "../system/errors.ts";
import { pasteable } from "../system/quoting.ts";
import { diskVault } from "./merge/disk_vault.ts";
import { moveFiles, noteLink } from "./merge/move_project.ts";
import { newOutcome } from "./merge/outcome.ts";

/** From now on `from` is `into`. Gives the number of records that differed, and are kept twice. */
export function linkProjects(context: Context, from: string, into: string): Promise<number> {
  const vault = diskVault(context);
  // Two links in opposite directions would each delete the copy that the other relies on.
  return vault.linking(async () => {
    const source = storedProject(context.env, from);
    const target = storedProject(context.env, into);
    if (!source || !target) throw new Failure("NO_PROJECT", `Cannot link "${from}" to "${into}"`);
    const outcome = newOutcome();
    // Where links form a ring, the project that they settle on still points onward.
    const projects = new Map(
      [source, target].map((one) => [one.id, { ...one, linkedTo: undefined }]),
    );
    await noteLink(vault, projects, [source.id, target.id], outcome);
    for (const id of new Set([from, source.id])) {
      if (id !== target.id) await moveFiles(vault, [id, target.id], outcome);
    }
    if (outcome.leftBehind.length === 0) return outcome.conflicts.length;
    const files = outcome.leftBehind.slice(0, 10).map(({ path, problem }) => `${path}: ${problem}`);
    throw new Failure(
      "REFUSED",
      `The rest of ${from} has moved, but not ${files.join("; ")}. Mend that, and run ${
        pasteable(["project", "link", from, into])
      } or sync`,
    );
  });
}

/** Joins a stray to its project. It may be run again for what a slow hook wrote afterwards. */
export async function adoptStray(context: Context, stray: string, project: Project): Promise<void> {
  await storeProject(context, project);
  // With the root commit on it, the path's id is not handed to a later repository in that folder.
  if (!readProject(context.env, stray)?.linkedTo) {
    await storeProject(context, { id: stray, name: project.name, root: project.root });
  }
  await linkProjects(context, stray, project.id);
}
