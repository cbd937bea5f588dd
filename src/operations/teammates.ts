/** Naming whoever else wrote what a result holds. */
import { teammateFinder } from "../projects/author.ts";
import { oneLine } from "../text/sanitise.ts";
import { readStart, sessionPath } from "../vault/sessions/session.ts";
import type { Call } from "./operation.ts";

/** The author of a session, if that is someone else. */
export function sessionTeammate(
  { context, project }: Pick<Call, "context" | "project">,
  session: string,
  owner = project.id,
): Promise<string | undefined> {
  const start = readStart(sessionPath(context.env, owner, session));
  return teammateFinder(context, project)(start?.author);
}

/** "by teammate Ada", or nothing. */
export const byTeammate = (teammate: string | undefined): string | undefined =>
  teammate && `by teammate ${oneLine(teammate, 100)}`;
