/** The interactive picker of `resume`. It lists unfinished work first, then recent sessions. */
import { stderr } from "node:process";
import { select } from "@clack/prompts";
import { performOperation } from "../operations/perform.ts";
import type { WeakMatches } from "../operations/resume.ts";
import {
  type ActiveSession,
  sessionsOperation,
  type SessionSummary,
} from "../operations/sessions.ts";
import type { Project } from "../projects/projects.ts";
import { formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { callerForRead, type Cli } from "./command_support.ts";
import { askOrThrow } from "./prompts.ts";

const MAX_RECENT_SESSIONS = 40;

function pickFrom(
  message: string,
  options: { value: string; label: string; hint: string }[],
): Promise<string> {
  return askOrThrow<string>((signal) =>
    select({ message, options, maxItems: 12, output: stderr, signal })
  );
}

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
    .map(({ id, title = "", host, lastBranch, end, looseEnds = [], teammate }) => ({
      value: id,
      label: oneLine(title, 70),
      hint: oneLine(
        [
          host,
          teammate && `teammate ${teammate}'s`,
          lastBranch,
          formatAge(Date.parse(end), context.env.now()),
          ...looseEnds,
        ]
          .filter(Boolean).join(", "),
        160,
      ),
    }));
  return options.length > 0 ? await pickFrom("Which work?", options) : undefined;
}

/** Returns the name of the session that the user picks among those that match only some words. */
export function pickClosest({ closest }: WeakMatches): Promise<string> {
  return pickFrom(
    "No work matches enough of those words. Pick one of the closest, or press Esc.",
    closest.map(({ session, task, branch, teammate }) => ({
      value: session,
      label: oneLine(task ?? session, 70),
      hint: oneLine(
        [session, teammate && `teammate ${teammate}'s`, branch].filter(Boolean).join(", "),
        160,
      ),
    })),
  );
}
