/** The interactive picker of `resume`. It lists unfinished work first, then recent sessions. */
import { stderr } from "node:process";
import { select } from "@clack/prompts";
import { performOperation } from "../operations/perform.ts";
import {
  type ActiveSession,
  sessionsOperation,
  type SessionSummary,
} from "../operations/sessions.ts";
import type { Project } from "../projects/projects.ts";
import { formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { callerForRead, type Cli } from "./command_support.ts";
import { ask, cancelledError } from "./prompts.ts";

const MAX_RECENT_SESSIONS = 40;

/** Returns the name of the session that the user picks, or undefined if there is none to pick. */
export async function pickWork({ context }: Cli, project: Project): Promise<string | undefined> {
  const fetchSessions = async (
    input: object,
  ): Promise<(SessionSummary & Partial<ActiveSession>)[]> => {
    const output = await performOperation(
      context,
      project,
      sessionsOperation,
      input,
      callerForRead(context),
    );
    return "sessions" in output ? output.sessions : [];
  };
  const candidates = [
    ...await fetchSessions({ active: true }),
    ...await fetchSessions({ limit: MAX_RECENT_SESSIONS }),
  ];
  const options = candidates
    .filter(({ id, background, title }, index) =>
      title && !background && candidates.findIndex((other) => other.id === id) === index
    )
    .map(({ id, title = "", host, branch, end, looseEnds = [], teammate }) => ({
      value: id,
      label: oneLine(title, 70),
      hint: oneLine(
        [
          host,
          teammate && `teammate ${teammate}'s`,
          branch,
          formatAge(Date.parse(end), context.env.now()),
          ...looseEnds,
        ]
          .filter(Boolean).join(", "),
        160,
      ),
    }));
  if (options.length === 0) return undefined;
  const chosen = await ask<string>((signal) =>
    select({ message: "Which work?", options, maxItems: 12, output: stderr, signal })
  );
  if (!chosen) throw cancelledError();
  return chosen;
}
