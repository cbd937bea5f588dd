/** The commands that write and read records. */
import { type Command, Option } from "commander";
import { editOperation } from "../operations/edit.ts";
import { forgetOperation } from "../operations/forget.ts";
import { getOperation } from "../operations/get.ts";
import { historyOperation, restoreOperation } from "../operations/history.ts";
import { listOperation } from "../operations/list.ts";
import { logOperation } from "../operations/log.ts";
import { promoteOperation } from "../operations/promote.ts";
import { cleanText } from "../operations/record_input.ts";
import { rememberOperation } from "../operations/remember.ts";
import { requireLocalVault } from "../operations/routing/memory.ts";
import { Failure } from "../system/errors.ts";
import type { Fields } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { readTextInput, writeError } from "../system/stdio.ts";
import { KINDS, SEVERITIES } from "../vault/records/record.ts";
import {
  addProjectCommand,
  type Cli,
  collectValues,
  examplesHelp,
  kindOption,
  parseWholeNumber,
  projectFromOptions,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";
import { guessKind, guessTitle } from "./guess_title_and_kind.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { toRepositoryGlobs } from "./path_option.ts";

/** Adds the options for a record's fields, which `remember` and `edit` share. */
function withFieldOptions(command: Command): Command {
  return command
    .addOption(kindOption(KINDS, "the kind of record"))
    .option("--title <text>", "one line that states the point")
    .option("--body <text>", "what to know or do; - reads standard input")
    .addOption(new Option("--severity <level>", "how much the record matters").choices(SEVERITIES))
    .option("--path <glob>", "the files that the record is about; repeatable", collectValues)
    .option(
      "--command <pattern>",
      "a shell command that the trap warns about; repeatable",
      collectValues,
    )
    .option("--stop", "with --command, refuse an agent's first attempt to run the command")
    .option("--no-stop", "only warn the agent, and let the command run")
    .option("--tag <tag>", "a label; repeatable", collectValues)
    .option("--status <status>", "the record's status, such as active, done or archived");
}

/**
 * Converts options to record fields: reads stdin for `--body -`, makes `--path` relative to the
 * repository root, and drops empty tags and commands.
 */
async function fieldsFromOptions(cli: Cli, options: Fields): Promise<Fields> {
  const { body, path, tag, command } = options as
    & { body?: string }
    & Partial<Record<"path" | "tag" | "command", string[]>>;
  return {
    ...options,
    body: body === "-" ? await readTextInput(LIMITS.recordBody) : body,
    path: path &&
      toRepositoryGlobs(
        cli.context.env,
        await projectFromOptions(cli, options, true),
        path,
        (notice) => writeError(`carryover: ${sanitiseLine(notice)}\n`),
      ),
    tag: tag?.filter((label) => label !== ""),
    command: command?.filter((pattern) => pattern !== ""),
  };
}

/** Returns the input of `remember`. A missing kind or title is guessed from the text. */
async function rememberFields(cli: Cli, text: string, options: Fields): Promise<Fields> {
  if (text && options.body !== undefined) {
    throw new Failure("USAGE", "Give the text once: either as an argument or with --body");
  }
  if (!text && (options.title === undefined || options.body === undefined)) {
    throw new Failure("USAGE", 'Say what to remember: remember "TEXT", or --title with --body');
  }
  const fields = await fieldsFromOptions(cli, text ? { ...options, body: text } : options);
  const derived = ["kind", "title"].filter((name) => fields[name] === undefined);
  if (derived.length === 0) return fields;
  // Redact first: a secret that is cut off at the end of the title would not be recognised.
  const body = cleanText(String(fields.body));
  const kind = fields.command ? "trap" : guessKind([fields.title ?? "", body].join("\n"));
  return { kind, title: guessTitle(body), ...fields, derived };
}

export const registerRecordCommands: RegisterCommands = (program, cli) => {
  withFieldOptions(
    addProjectCommand(
      program,
      "remember [text...]",
      "save a record; a record with the same kind and title is updated",
    ),
  )
    .option("--supersedes <id>", "an older record that this record replaces")
    .option(
      "--source <id>",
      "the message that the record comes from; the record takes that message's date",
    )
    .option(
      "--shared",
      "let teammates get this preference or scratch note, which is otherwise personal",
    )
    .option("--global", "save the record for every project")
    .addHelpText(
      "after",
      examplesHelp(
        'remember "Always squash the migrations"',
        'remember --kind trap --title "Use pnpm" --body "npm breaks the lockfile" --path package.json',
        'remember "Dump the database first" --command "pnpm db:migrate" --stop',
      ),
    )
    .action(async (words: string[], options) => {
      await runOperation(
        cli,
        rememberOperation,
        await rememberFields(cli, words.join(" "), options),
      );
    });

  withFieldOptions(
    addProjectCommand(
      program,
      "edit <id>",
      "change a record; with no change given, print the path of its file",
    ),
  )
    .option("--shared", "let teammates get the record when you sync")
    .addOption(new Option("--personal", "keep the record on your own machines").conflicts("shared"))
    .option("--reason <text>", "the reason for the change, which history shows")
    .addHelpText("after", examplesHelp("edit use-pnpm --severity high", 'edit use-pnpm --path ""'))
    .action(async (id, options) => {
      if (Object.keys(options).every((name) => ["json", "project", "reason"].includes(name))) {
        requireLocalVault(cli.context, "give the fields as flags, or edit the file");
      }
      const shared = options.personal ? false : options.shared;
      await runOperation(cli, editOperation, {
        ...await fieldsFromOptions(cli, options),
        id,
        shared,
      });
    });

  addProjectCommand(
    program,
    "get <id>",
    "print a record, a session, or a search result in its conversation",
  )
    .option("--page <n>", "which page of a session (default: 1)", parseWholeNumber)
    .action((id, options) => runOperation(cli, getOperation, { ...options, id }));

  addProjectCommand(program, "list", "list this project's records")
    .addOption(kindOption(KINDS, "only this kind of record"))
    .option("--all", "include archived and superseded records")
    .option("--stale", "only records whose paths match no file")
    .action((options) => runOperation(cli, listOperation, options));

  addProjectCommand(
    program,
    "forget <ids...>",
    "archive records, so that agents no longer get them; restore undoes this",
  )
    .option("--reason <text>", "the reason, which history shows")
    .option("--purge", "erase records or sessions permanently; ids cannot be shortened")
    .action(([id, ...more]: string[], options) =>
      runOperation(cli, forgetOperation, { ...options, id, more })
    );

  addProjectCommand(program, "history <id>", "show who changed what in a record")
    .option("--limit <n>", "how many versions (default: 20)", parseWholeNumber)
    .action((id, options) => runOperation(cli, historyOperation, { ...options, id }));

  addProjectCommand(program, "restore <id>", "undo a record's last change, or unarchive it")
    .option(
      "--to <version>",
      "go back to this version number, as history shows it",
      parseWholeNumber,
    )
    .action((id, options) => runOperation(cli, restoreOperation, { ...options, id }));

  addProjectCommand(
    program,
    "log <message...>",
    "add a line to the project's event log, which is never briefed or searched",
  )
    .option("--details <text>", "more text about the event")
    .action((words: string[], options) =>
      runOperation(cli, logOperation, { ...options, message: words.join(" ") })
    );

  addProjectCommand(
    program,
    "promote <id> <dest>",
    "copy a record into a file of the repository, to commit it",
  )
    .addOption(
      new Option("--format <format>", "plain Markdown, or an architecture decision record").choices(
        ["markdown", "adr"],
      ),
    )
    .addOption(new Option("--adr", "short for --format adr").implies({ format: "adr" }))
    .option("--force", "replace an existing file")
    .addHelpText("after", examplesHelp("promote decision-use-sqlite docs/adr/ --adr"))
    .action((id, dest, options) => runOperation(cli, promoteOperation, { ...options, id, dest }));
};
