/** The `project` command: shows the current project, lists all projects, or merges two. */
import { identityLine } from "../brief/brief.ts";
import { checkFormat } from "../home/format.ts";
import { GLOBAL, ownerPath } from "../home/layout.ts";
import { identityWarningLine, identityWarnings } from "../projects/identity_warnings.ts";
import { requireProject } from "../projects/identify.ts";
import { listProjects, storeProject } from "../projects/projects.ts";
import { memoryOf, requireLocalVault } from "../operations/routing/memory.ts";
import { Failure } from "../system/errors.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { writeError } from "../system/stdio.ts";
import { count } from "../system/text.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import {
  actionArgument,
  addProjectCommand,
  type Cli,
  examplesHelp,
  printResult,
  printTable,
  projectFromOptions,
  type RegisterCommands,
} from "./command_support.ts";

/**
 * Merges one project into another. With two names, the first is merged into the second. With one
 * name, `currentProject` (by default the working directory's) is merged into the named one.
 */
async function runLink(
  cli: Cli,
  names: string[],
  currentProject: string | undefined,
): Promise<void> {
  const { context } = cli;
  if (names.length === 0 || names.length > 2) {
    throw new Failure("USAGE", "Usage: carryover project link [FROM] INTO");
  }
  requireLocalVault(context, "link projects");
  const into = await requireProject(context, names.at(-1));
  const from = await requireProject(context, names.length === 2 ? names[0] : currentProject);
  for (const project of [into, from]) await storeProject(context, project);
  const { withdrawPartialConsents } = await import("../sync/link_consent.ts");
  const withdrawn = await withdrawPartialConsents(context, [from.id, into.id]);
  if (withdrawn > 0) {
    const command = pasteableCommand(["sync", "--sessions"], into.id);
    writeError(
      `carryover: Sessions no longer go to ${count(withdrawn, "destination")} that you chose for ` +
        `only one of these projects. To send the sessions of both, run: ${command}\n`,
    );
  }
  const conflicts = await (await import("../sync/link.ts")).linkProjects(
    context,
    from.id,
    into.id,
  );
  await memoryOf(context).afterWrite(GLOBAL);
  const conflictNote = conflicts > 0
    ? ` ${count(conflicts, "record")} differed, and both versions were kept.`
    : "";
  // The records of each project now also go to the remotes of the other project.
  const { describeRemote, remoteStatuses } = await import("../sync/remote_status.ts");
  const remotes = await remoteStatuses(context, into.id);
  const remoteLines = remotes.filter(({ project }) => project)
    .map((remote) => sanitiseLine(`The merged project syncs with ${describeRemote(remote)}.`));
  printResult(
    cli,
    { from: from.id, into: into.id, conflicts },
    () => [`${from.id} is now part of ${into.id}.${conflictNote}`, ...remoteLines].join("\n"),
  );
}

export const registerProject: RegisterCommands = (program, cli) => {
  const { env } = cli.context;
  addProjectCommand(
    program,
    "project",
    "show how this project is identified, list all projects, or merge two",
  )
    .addArgument(actionArgument("show", "list", "link"))
    .argument("[projects...]", "with link, the project to merge and the project to merge it into")
    .addHelpText(
      "after",
      examplesHelp("project list", "project link ~/code/my-fork ~/code/upstream"),
    )
    .action(async (action: string | undefined, names: string[], options) => {
      if (action === "link") return await runLink(cli, names, options.project);
      if (action === "list") {
        checkFormat(env);
        const projects = listProjects(env);
        const rows = projects.map(({ id, name, remotes }) => [id, name, remotes.join(" ")]);
        return await printTable(
          cli,
          { projects },
          rows,
          (table) => table || "No project has memory yet.",
        );
      }
      const { checkout, ...project } = await projectFromOptions(cli, options);
      const memoryPath = ownerPath(env, project.id);
      const doubts = identityWarnings(env, { ...project, checkout }).map(identityWarningLine);
      printResult(
        cli,
        {
          ...project,
          worktree: checkout?.top,
          branch: checkout?.branch,
          memory: memoryPath,
          doubts,
        },
        () =>
          [
            identityLine(project, checkout?.branch),
            `Its memory is in ${memoryPath}`,
            ...doubts.map(sanitiseLine),
          ].join("\n"),
      );
    });
};
