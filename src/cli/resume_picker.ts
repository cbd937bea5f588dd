/** The interactive picker of `resume`. It lists unfinished work first, then recent sessions. */
import { stderr } from "node:process";
import { select } from "@clack/prompts";
import { perform } from "../operations/perform.ts";
import { type ActiveSession, sessions, type SessionSummary } from "../operations/sessions.ts";
import type { Project } from "../projects/projects.ts";
import { age } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { commandCaller, type Front } from "./front.ts";
import { ask, cancelled } from "./wizard.ts";

const LATEST = 40;

/** Returns the name of the session that the user picks, or undefined if there is none to pick. */
export async function pickWork({ context }: Front, project: Project): Promise<string | undefined> {
  const listed = async (input: object): Promise<(SessionSummary & Partial<ActiveSession>)[]> => {
    const output = await perform(context, project, sessions, input, commandCaller(context));
    return "sessions" in output ? output.sessions : [];
  };
  const all = [...await listed({ active: true }), ...await listed({ limit: LATEST })];
  const options = all
    .filter(({ id, background, title }, index) =>
      title && !background && all.findIndex((one) => one.id === id) === index
    )
    .map(({ id, title = "", host, branch, end, looseEnds = [], teammate }) => ({
      value: id,
      label: oneLine(title, 70),
      hint: oneLine(
        [
          host,
          teammate && `teammate ${teammate}'s`,
          branch,
          age(Date.parse(end), context.env.now()),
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
  if (!chosen) throw cancelled();
  return chosen;
}
