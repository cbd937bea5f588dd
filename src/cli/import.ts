/** The `import` command, for transcripts and Markdown notes. `--from` is in `import_from.ts`. */
import type { ImportReport } from "../import/report.ts";
import { checkTopic } from "../operations/search.ts";
import { revokePermissions } from "../system/permissions.ts";
import {
  addCommand,
  type Cli,
  collectValues,
  examplesHelp,
  printResult,
  projectFromOptions,
  type RegisterCommands,
} from "./command_support.ts";

type ImportOptions = {
  host?: string[];
  project?: string;
  topic?: string;
  dryRun?: boolean;
};

/** Imports these paths, or the hosts' own histories if there are none, and shows the progress. */
export async function importFiles(
  cli: Cli,
  paths: string[],
  options: ImportOptions,
): Promise<ImportReport> {
  const { context } = cli;
  const { importHistory } = await import("../import/histories.ts");
  const { createProgressReporter } = await import("./import_report.ts");
  checkTopic(context, options.topic);
  let importer: Promise<(path: string) => Promise<boolean>> | undefined;
  return await importHistory(context, {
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
}

async function runImport(cli: Cli, paths: string[], options: ImportOptions): Promise<void> {
  const report = await importFiles(cli, paths, options);
  const { formatImportReport, printImportErrors } = await import("./import_report.ts");
  const otherTools = paths.length > 0 || options.host
    ? undefined
    : await (await import("./import_from.ts")).findOtherToolStores(cli);
  printResult(
    cli,
    { ...report, noticed: otherTools?.noticed },
    () => formatImportReport(cli.context.env, report) + (otherTools?.text ?? ""),
  );
  printImportErrors(cli, report.errors);
}

export const registerImport: RegisterCommands = (program, cli) => {
  addCommand(program, "import", "bring in your agents' past sessions, or Markdown notes")
    .argument("[paths...]", "transcripts, notes or folders (default: every agent's own history)")
    .option(
      "--project <path|id>",
      "the project for notes, and for sessions that do not say where they ran",
    )
    .option(
      "--host <ids>",
      "only these agents' sessions; with a path, the agent that wrote the file",
      collectValues,
    )
    .option("--topic <topic>", "put what is imported under this topic")
    .option("--from <tool>", "read another memory tool's store, such as claude-mem's")
    .option("--only <name>", "with --from, only the project that has this name in the other tool")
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
