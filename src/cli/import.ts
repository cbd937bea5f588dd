/** The `import` command, for transcripts and Markdown notes. `--from` is in `import_from.ts`. */
import type { ImportReport } from "../import/report.ts";
import { checkTopic } from "../operations/search.ts";
import { revokePermissions } from "../system/permissions.ts";
import {
  addProjectCommand,
  type Cli,
  collectValues,
  examplesHelp,
  printResult,
  projectFromOptions,
  type RegisterCommands,
} from "./command_support.ts";

/** Imports these paths, or the hosts' own histories if there are none, and prints the report. */
export async function runImport(
  cli: Cli,
  paths: string[],
  options: { host?: string[]; project?: string; topic?: string; dryRun?: boolean },
): Promise<ImportReport> {
  const { context } = cli;
  const { importHistory } = await import("../import/histories.ts");
  const { formatImportReport, printImportErrors, createProgressReporter } = await import(
    "./import_report.ts"
  );
  checkTopic(context, options.topic);
  let importer: Promise<(path: string) => Promise<boolean>> | undefined;
  const report = await importHistory(context, {
    ...options,
    paths,
    hosts: options.host &&
      (await import("../install/detect.ts")).selectHosts(context.env, options.host),
    progress: createProgressReporter(),
    async importNote(path): Promise<boolean> {
      const { createNoteImporter } = await import("./import_note.ts");
      importer ??= projectFromOptions(cli, options)
        .then((project) => createNoteImporter(context, project, options));
      return await (await importer)(path);
    },
  });
  const { errors } = report;
  const otherTools = paths.length > 0 || options.host
    ? undefined
    : await (await import("./import_from.ts")).findOtherToolStores(cli);
  printResult(
    cli,
    { ...report, noticed: otherTools?.noticed },
    () => formatImportReport(context.env, report) + (otherTools?.text ?? ""),
  );
  printImportErrors(cli, errors);
  return report;
}

export const registerImport: RegisterCommands = (program, cli) => {
  addProjectCommand(
    program,
    "import [paths...]",
    "bring in past transcripts, or Markdown notes that you name",
  )
    .option("--host <ids>", "only these hosts; with a path, the host that wrote it", collectValues)
    .option("--topic <topic>", "file what is new under this topic")
    .option("--from <tool>", "read another memory tool's store, such as claude-mem's")
    .option("--only <name>", "with --from, only the project that the tool calls this")
    .option("--dry-run", "show what would be imported, and where, and store nothing")
    .addHelpText(
      "after",
      examplesHelp(
        "import",
        "import MEMORY.md .agents/plans/",
        "import --from claude-mem --dry-run",
      ),
    )
    .action(async (paths: string[], options) => {
      if (options.from !== undefined || options.only !== undefined) {
        return await (await import("./import_from.ts")).runImportFrom(cli, paths, options);
      }
      if (options.dryRun) revokePermissions("write");
      await runImport(cli, paths, options);
    });
};
