/** The commands about past sessions: `brief`, `search`, `handoff`, `resume` and `sessions`. */
import { brief } from "../operations/brief.ts";
import { handoff } from "../operations/handoff.ts";
import { sessions } from "../operations/sessions.ts";
import {
  collect,
  examples,
  memoryCommand,
  type Register,
  runOperation,
  wholeNumber,
} from "./front.ts";
import { registerSearch } from "./search_command.ts";

export const registerSessionCommands: Register = (program, front) => {
  memoryCommand(program, "brief", "print what a new session is told")
    .option("--query <text>", "rank by this task")
    .option("--budget <bytes>", "the most to print", wholeNumber)
    .action((options) => runOperation(front, brief, options));

  registerSearch(program, front);

  memoryCommand(program, "handoff", "print the handoff, or add to it")
    .option("--session <id>", "this session's, not the latest")
    .option("--next <step>", "a next step; repeatable", collect)
    .option("--failed <approach>", "an approach that failed; repeatable", collect)
    .option("--question <text>", "an open question; repeatable", collect)
    .action((options) => runOperation(front, handoff, options));

  memoryCommand(
    program,
    "resume [session|words...]",
    "pick the work to carry on, and print the command for it",
  )
    .option("--in <host>", "the agent to start (default: the session's own)")
    .option("--whole", "write the conversation as that agent's own session")
    .addHelpText(
      "after",
      examples("resume", "resume csv export --in codex", "resume 0c7d01fd --in claude --whole"),
    )
    .action(async (words, options) =>
      (await import("./resume.ts")).runResume(front, words, options)
    );

  memoryCommand(program, "sessions [id]", "list sessions, or show one's activity")
    .option("--host <id>", "only this agent's")
    .option("--topic <topic>", "only this topic")
    .option("--active", "only the unfinished work of the last week, on every branch")
    .option("--limit <n>", "how many (default: 50)", wholeNumber)
    .action((id, options) => runOperation(front, sessions, { ...options, id }));
};
