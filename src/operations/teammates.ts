/** Attributes content in a result to the teammate who wrote it. */
import { teammateFinder } from "../projects/author.ts";
import { oneLine } from "../text/sanitise.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import type { Call } from "./operation.ts";

/**
 * Returns the session's author if that is a teammate, and undefined for the reader's own session.
 */
export function sessionTeammate(
  { context, project }: Pick<Call, "context" | "project">,
  session: string,
  owner = project.id,
): Promise<string | undefined> {
  const start = readStart(sessionPath(context.env, owner, session));
  return teammateFinder(context, project)(start?.author);
}

/** Returns a phrase such as "by teammate Ada", or undefined if there is no teammate. */
export const byTeammate = (teammate: string | undefined): string | undefined =>
  teammate && `by teammate ${oneLine(teammate, 100)}`;
