/** The `project` command: shows the current project, lists all projects, or merges two. */
import { Argument } from "commander";
import { identityLine } from "../brief/brief.ts";
import { checkFormat } from "../home/format.ts";
import { GLOBAL, ownerPath } from "../home/layout.ts";
import { doubtLine, doubtsAbout } from "../projects/doubts.ts";
import { requireProject } from "../projects/identify.ts";
import { listProjects, storeProject } from "../projects/projects.ts";
import { memoryOf, requireKeptHere } from "../operations/routing/memory.ts";
import { Failure } from "../system/errors.ts";
import { count } from "../system/text.ts";
import { visibleLine } from "../text/sanitise.ts";
import {
  emit,
  emitTable,
  examples,
  type Front,
  memoryCommand,
  projectOption,
  type Register,
} from "./front.ts";

/**
 * Merges one project into another. With two names, the first is merged into the second. With one
 * name, `currentProject` (by default the working directory's) is merged into the named one.
 */
async function link(front: Front, names: string[], here: string | undefined): Promise<void> {
  const { context } = front;
  if (names.length === 0 || names.length > 2) {
    throw new Failure("USAGE", "Usage: carryover project link [FROM] INTO");
  }
  requireKeptHere(context, "link projects");
  const into = await requireProject(context, names.at(-1));
  const from = await requireProject(context, names.length === 2 ? names[0] : here);
  for (const project of [into, from]) await storeProject(context, project);
  const conflicts = await (await import("../sync/link.ts")).linkProjects(
    context,
    from.id,
    into.id,
  );
  await memoryOf(context).afterWrite(GLOBAL);
  const kept = conflicts > 0
    ? ` ${count(conflicts, "record")} differed, and both versions were kept.`
    : "";
  emit(
    front,
    { from: from.id, into: into.id, conflicts },
    () => `${from.id} is now part of ${into.id}.${kept}`,
  );
}

export const registerProject: Register = (program, front) => {
  const { env } = front.context;
  memoryCommand(program, "project", "show this project's identity, list all, or link two")
    .addArgument(new Argument("[action]").choices(["show", "list", "link"]))
    .argument("[projects...]", "for link: paths or ids")
    .addHelpText("after", examples("project list", "project link ~/code/my-fork ~/code/upstream"))
    .action(async (action: string | undefined, names: string[], options) => {
      if (action === "link") return await link(front, names, options.project);
      if (action === "list") {
        checkFormat(env);
        const projects = listProjects(env);
        const rows = projects.map(({ id, name, remotes }) => [id, name, remotes.join(" ")]);
        return await emitTable(
          front,
          { projects },
          rows,
          (table) => table || "No project has memory yet.",
        );
      }
      const { checkout, ...project } = await projectOption(front, options);
      const memory = ownerPath(env, project.id);
      const doubts = doubtsAbout(env, { ...project, checkout }).map(doubtLine);
      emit(
        front,
        { ...project, worktree: checkout?.top, branch: checkout?.branch, memory, doubts },
        () =>
          [
            identityLine(project, checkout?.branch),
            `Its memory is in ${memory}`,
            ...doubts.map(visibleLine),
          ].join("\n"),
      );
    });
};
