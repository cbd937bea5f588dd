/**
 * Sends a new reading of a stored session to the vault, where `repair_session.ts` corrects what was
 * stored wrongly.
 */
import type { SessionRef } from "../capture/transcript.ts";
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { groupByCall } from "./repair_session.ts";
import type { Entry } from "../vault/sessions/session.ts";
import type { ImportResult } from "../import/report.ts";
import { projectHolding } from "../import/find_stored_session.ts";
import { correctSessionOperation } from "../operations/hook_operations.ts";

/** How many calls or delegations are sent in one request. A server limits the size of requests. */
const GROUPS_PER_REQUEST = 200;

/**
 * Sends the session's calls and delegations, and returns how many stored calls and prompts were
 * corrected.
 */
export async function submitRereading(
  context: Context,
  { host, session, project, background, scripted }: SessionRef,
  batches: AsyncIterable<Entry[]>,
  dryRun: boolean,
): Promise<number> {
  const entries: Entry[] = [];
  for await (const batch of batches) {
    for (const entry of batch) {
      if ("call" in entry || entry.type === "delegation") entries.push(entry);
    }
  }
  const delegations = entries.filter(({ type }) => type === "delegation").map((entry) => [entry]);
  const calls = groupByCall(entries).filter(({ tool }) => tool.command || tool.edits)
    .map(({ tool, outcome }) => [tool, ...outcome]);
  const groups = [...delegations, ...calls];
  const memory = memoryOf(context);
  const groupsPerRequest = memory.hasLocalVault ? Infinity : GROUPS_PER_REQUEST;
  let count = 0;
  for (let from = 0; from < groups.length; from += groupsPerRequest) {
    const foreground = from === 0 && !background && !!scripted && delegations.length > 0;
    const requestEntries = groups.slice(from, from + groupsPerRequest).flat();
    count += await memory.run(correctSessionOperation, project, {
      host,
      session,
      entries: requestEntries,
      foreground,
      dryRun,
    });
  }
  return count;
}

/**
 * Removes a host's internal session, which should never have been stored, from whichever project
 * has it.
 */
export async function removeInternalSession(
  context: Context,
  { host, session, project }: SessionRef,
  dryRun: boolean,
): Promise<Pick<ImportResult, "outcome" | "reason" | "corrected">> {
  const id = projectHolding(context.env, sessionName(host, session)) ?? project.id;
  const rereading = { host, session, entries: [], internal: true, dryRun };
  const corrected = await memoryOf(context).run(
    correctSessionOperation,
    { ...project, id },
    rereading,
  );
  return {
    outcome: "ignored",
    reason: "it is the host's own review of another session",
    corrected,
  };
}
