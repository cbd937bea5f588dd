/** The `import` command, for transcripts and Markdown notes. `--from` is in `import_from.ts`. */
import type { ImportReport } from "../import/account.ts";
import { checkTopic } from "../operations/search.ts";
import { revoke } from "../system/permissions.ts";
import {
  collect,
  emit,
  examples,
  type Front,
  memoryCommand,
  projectOption,
  type Register,
} from "./front.ts";

/** Imports these paths, or the hosts' own histories if there are none, and prints the report. */
export async function runImport(
  front: Front,
  paths: string[],
  options: { host?: string[]; project?: string; topic?: string; dryRun?: boolean },
): Promise<ImportReport> {
  const { context } = front;
  const { importHistory } = await import("../import/histories.ts");
  const { importText, reportErrors, showProgress } = await import("./import_report.ts");
  checkTopic(context, options.topic);
  let importer: Promise<(path: string) => Promise<boolean>> | undefined;
  const report = await importHistory(context, {
    ...options,
    paths,
    hosts: options.host &&
      (await import("../install/detect.ts")).selectHosts(context.env, options.host),
    progress: showProgress(),
    async importNote(path): Promise<boolean> {
      const { noteImporter } = await import("./import_note.ts");
      importer ??= projectOption(front, options)
        .then((project) => noteImporter(context, project, options));
      return await (await importer)(path);
    },
  });
  const { errors } = report;
  const others = paths.length > 0 || options.host
    ? undefined
    : await (await import("./import_from.ts")).otherStores(front);
  emit(
    front,
    { ...report, noticed: others?.noticed },
    () => importText(context.env, report) + (others?.text ?? ""),
  );
  reportErrors(front, errors);
  return report;
}

export const registerImport: Register = (program, front) => {
  memoryCommand(
    program,
    "import [paths...]",
    "bring in past transcripts, or Markdown notes that you name",
  )
    .option("--host <ids>", "only these hosts; with a path, the host that wrote it", collect)
    .option("--topic <topic>", "file what is new under this topic")
    .option("--from <tool>", "read another memory tool's store, such as claude-mem's")
    .option("--only <name>", "with --from, only the project that the tool calls this")
    .option("--dry-run", "show what would be imported, and where, and store nothing")
    .addHelpText(
      "after",
      examples("import", "import MEMORY.md .agents/plans/", "import --from claude-mem --dry-run"),
    )
    .action(async (paths: string[], options) => {
      if (options.from !== undefined || options.only !== undefined) {
        return await (await import("./import_from.ts")).runImportFrom(front, paths, options);
      }
      if (options.dryRun) revoke("write");
      await runImport(front, paths, options);
    });
};
