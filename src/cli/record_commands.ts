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
import { readTextInput } from "../system/stdio.ts";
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
import { toRepositoryGlobs } from "./path_option.ts";

/** Adds the options for a record's fields, which `remember` and `edit` share. */
function withFieldOptions(command: Command): Command {
  return command
    .addOption(kindOption(KINDS))
    .option("--title <text>", "states the point")
    .option("--body <text>", "what to know or do; - reads standard input")
    .addOption(new Option("--severity <level>", "how much it matters").choices(SEVERITIES))
    .option("--path <glob>", "files that it concerns; repeatable", collectValues)
    .option(
      "--command <pattern>",
      "a shell command that the trap concerns; repeatable",
      collectValues,
    )
    .option("--stop", "refuse an agent's first attempt at that command")
    .option("--no-stop", "only tell the trap")
    .option("--tag <tag>", "a label; repeatable", collectValues)
    .option("--status <status>", "active, done, archived, …");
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
      toRepositoryGlobs(cli.context.env, await projectFromOptions(cli, options, true), path),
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
      "add a record, or update the one with this kind and title",
    ),
  )
    .option("--supersedes <id>", "the record that it replaces")
    .option("--source <id>", "the message that it comes from, which dates it")
    .option("--shared", "let a preference or scratch note go to other people")
    .option("--global", "for every project")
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
    addProjectCommand(program, "edit <id>", "change a record, or print its file's path"),
  )
    .option("--shared", "let it go to other people")
    .addOption(new Option("--personal", "keep it to your own machines").conflicts("shared"))
    .option("--reason <text>", "why, for its history")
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
    "print a record, a session, or a hit with its surroundings",
  )
    .option("--page <n>", "which page of a session (default: 1)", parseWholeNumber)
    .action((id, options) => runOperation(cli, getOperation, { ...options, id }));

  addProjectCommand(program, "list", "list records")
    .addOption(kindOption(KINDS))
    .option("--all", "include archived and superseded ones")
    .option("--stale", "only those whose paths are gone")
    .action((options) => runOperation(cli, listOperation, options));

  addProjectCommand(program, "forget <ids...>", "archive records")
    .option("--reason <text>", "why, for their history")
    .option("--purge", "remove records or sessions for good; needs whole ids")
    .action(([id, ...more]: string[], options) =>
      runOperation(cli, forgetOperation, { ...options, id, more })
    );

  addProjectCommand(program, "history <id>", "show who changed what in a record")
    .option("--limit <n>", "how many versions (default: 20)", parseWholeNumber)
    .action((id, options) => runOperation(cli, historyOperation, { ...options, id }));

  addProjectCommand(program, "restore <id>", "undo a record's last change, or unarchive it")
    .option("--to <version>", "a version that history shows", parseWholeNumber)
    .action((id, options) => runOperation(cli, restoreOperation, { ...options, id }));

  addProjectCommand(program, "log <message...>", "append an event to the write-only log")
    .option("--details <text>", "more about it")
    .action((words: string[], options) =>
      runOperation(cli, logOperation, { ...options, message: words.join(" ") })
    );

  addProjectCommand(program, "promote <id> <dest>", "copy a record into the repository")
    .addOption(new Option("--format <format>", "how to write it").choices(["markdown", "adr"]))
    .addOption(new Option("--adr", "short for --format adr").implies({ format: "adr" }))
    .option("--force", "replace an existing file")
    .addHelpText("after", examplesHelp("promote decision-use-sqlite docs/adr/ --adr"))
    .action((id, dest, options) => runOperation(cli, promoteOperation, { ...options, id, dest }));
};
