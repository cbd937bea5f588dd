/** The commands about past sessions: `brief`, `search`, `handoff`, `resume` and `sessions`. */
import { briefOperation } from "../operations/brief.ts";
import { handoffOperation } from "../operations/handoff.ts";
import { sessionsOperation } from "../operations/sessions.ts";
import {
  addProjectCommand,
  collectValues,
  examplesHelp,
  parseWholeNumber,
  type RegisterCommands,
  runOperation,
} from "./command_support.ts";
import { registerSearch } from "./search_command.ts";

export const registerSessionCommands: RegisterCommands = (program, cli) => {
  addProjectCommand(program, "brief", "print the brief that a new session gets")
    .option("--query <text>", "rank by this task")
    .option("--budget <bytes>", "the most to print", parseWholeNumber)
    .action((options) => runOperation(cli, briefOperation, options));

  registerSearch(program, cli);

  addProjectCommand(program, "handoff", "print the handoff, or add to it")
    .option("--session <id>", "this session's, not the latest")
    .option("--next <step>", "a next step; repeatable", collectValues)
    .option("--failed <approach>", "an approach that failed; repeatable", collectValues)
    .option("--question <text>", "an open question; repeatable", collectValues)
    .action((options) => runOperation(cli, handoffOperation, options));

  addProjectCommand(
    program,
    "resume [session|words...]",
    "pick the work to carry on, and print the command for it",
  )
    .option("--in <host>", "the agent to start (default: the session's own)")
    .option("--whole", "write the conversation as that agent's own session")
    .addHelpText(
      "after",
      examplesHelp("resume", "resume csv export --in codex", "resume 0c7d01fd --in claude --whole"),
    )
    .action(async (words, options) => (await import("./resume.ts")).runResume(cli, words, options));

  addProjectCommand(program, "sessions [id]", "list sessions, or show one's activity")
    .option("--host <id>", "only this agent's")
    .option("--topic <topic>", "only this topic")
    .option("--since <when>", "active from the start of: yesterday, monday, last week, 7d, a date")
    .option("--until <when>", "active up to the end of that day or period")
    .option("--active", "only the unfinished work of the last week, on every branch")
    .option("--limit <n>", "how many (default: 50)", parseWholeNumber)
    .action((id, options) => runOperation(cli, sessionsOperation, { ...options, id }));
};
