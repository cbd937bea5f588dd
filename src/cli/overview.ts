/** `carryover` without a command: prints this project's status and suggests what to run next. */
import { isIgnored } from "../capture/consent.ts";
import { IGNORED_FOLDER_NOTICE } from "../home/ignore.ts";
import { readReceipts } from "../install/receipts.ts";
import { performOperation } from "../operations/perform.ts";
import { statusOperation } from "../operations/status.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import {
  callerForRead,
  type Cli,
  colourise,
  printResult,
  projectFromOptions,
} from "./command_support.ts";

export async function showOverview(cli: Cli): Promise<void> {
  const { context } = cli;
  const project = await projectFromOptions(cli, {}, true);
  const state = project === NO_PROJECT
    ? undefined
    : await performOperation(context, project, statusOperation, {}, callerForRead(context));
  const ignored = isIgnored(context, context.env.cwd);
  // Each is [condition, command, purpose]. The first whose condition is truthy is suggested.
  const suggestions: [unknown, string, string][] = [
    [
      readReceipts(context.env).installations.length === 0,
      "install --apply",
      "connect your agents",
    ],
    [!state, "project list", "see the projects that have memory"],
    [state?.problems.length || state?.queued, "doctor", "see what is wrong"],
    [state?.review, "review", "decide the items that wait for you"],
    [state?.sessions === 0 && !ignored, "import", "bring in your past sessions"],
  ];
  const [, command, purpose] = suggestions.find(([applies]) => applies) ??
    [true, "brief", "see what the next agent will be shown"];
  const next = `carryover ${command}`;
  printResult(
    cli,
    { ...state, ignored, next },
    () =>
      `${
        state
          ? statusOperation.formatText({ ...state, ignored }, context.env.now())
          : `This folder is not a project.${ignored ? `\n${IGNORED_FOLDER_NOTICE}` : ""}`
      }\n\n` +
      `Next: ${colourise(cli, "bold", next)} to ${purpose}. carryover --help lists every command.`,
  );
}
