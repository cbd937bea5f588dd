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
    .option("--query <text>", "put the records that match this task first")
    .option(
      "--budget <bytes>",
      "the largest size of the brief (default: the budget setting)",
      parseWholeNumber,
    )
    .action((options) => runOperation(cli, briefOperation, options));

  registerSearch(program, cli);

  addProjectCommand(
    program,
    "handoff",
    "print where the last work stopped, or leave a note for the next agent",
  )
    .option("--session <id>", "print this session's handoff (default: the latest work's)")
    .option("--next <step>", "note a next step; repeatable", collectValues)
    .option("--failed <approach>", "note an approach that failed; repeatable", collectValues)
    .option("--question <text>", "note an open question; repeatable", collectValues)
    .action((options) => runOperation(cli, handoffOperation, options));

  addProjectCommand(
    program,
    "resume [session|words...]",
    "pick past work to carry on, and print the command that starts an agent on it",
  )
    .option("--in <host>", "the agent to start (default: the agent that did the work)")
    .option("--whole", "give that agent the whole conversation, instead of a handoff")
    .option("--cancel", "drop the pick, so that the next session gets the usual brief")
    .addHelpText(
      "after",
      examplesHelp("resume", "resume csv export --in codex", "resume 0c7d01fd --in claude --whole"),
    )
    .action(async (words, options) => (await import("./resume.ts")).runResume(cli, words, options));

  addProjectCommand(
    program,
    "sessions [id]",
    "list past sessions, or show what happened in the session with this id",
  )
    .option("--host <id>", "only this agent's sessions")
    .option("--topic <topic>", "only sessions on this topic, such as problems or planning")
    .option(
      "--since <when>",
      "only sessions active since then: yesterday, monday, last week, 7d or a date",
    )
    .option("--until <when>", "only sessions active up to the end of that day or period")
    .option("--active", "only the unfinished work of the last week, on every branch")
    .option("--limit <n>", "how many sessions to list (default: 50)", parseWholeNumber)
    .action((id, options) => runOperation(cli, sessionsOperation, { ...options, id }));
};
