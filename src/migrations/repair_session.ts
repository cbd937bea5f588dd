/**
 * Corrects a session that an earlier release stored wrongly, by comparing it with a new reading of
 * its transcript (sent by `reread_session.ts`). The corrections cover the outcomes of calls,
 * delegations stored as user prompts, and the host's internal sessions.
 */
import type { Context } from "../home/context.ts";
import { sessionName } from "../home/layout.ts";
import type { Identity } from "../projects/projects.ts";
import { checksum } from "../system/hash.ts";
import { eraseDerived, markSyncRepositoriesOutdated } from "../vault/purge.ts";
import { writeTombstone } from "../vault/tombstones.ts";
import { logSessionRewritten } from "../vault/sessions/change_log.ts";
import { applyCorrections } from "../vault/sessions/corrections.ts";
import { eraseSession } from "../vault/sessions/erasing.ts";
import { isProvisional } from "../vault/sessions/provisional.ts";
import { rewriteSession } from "../vault/sessions/rewriting.ts";
import {
  type Entry,
  type EntryOf,
  inOrder,
  readEntries,
  sessionPath,
  withSessionLock,
} from "../vault/sessions/session.ts";
import type * as z from "zod/mini";
import type { REREADING } from "../capture/dedupe/batch_schemas.ts";

/** The entries that the current reader produces for a session, or for some of its calls. */
export type Rereading = z.infer<typeof REREADING>;

/** A tool call, with the entries that describe its outcome. */
export interface CallWithOutcome {
  tool: EntryOf<"tool">;
  outcome: Entry[];
}

/**
 * Groups entries by tool call. Some hosts reuse call ids, so an outcome belongs to the latest call
 * with its id.
 */
export function groupByCall(entries: Entry[]): CallWithOutcome[] {
  const latestByCallId = new Map<string | undefined, CallWithOutcome>();
  return entries.flatMap((entry) => {
    if (entry.type === "tool") {
      const toolCall = { tool: entry, outcome: [] };
      latestByCallId.set(entry.call, toolCall);
      return toolCall;
    }
    if ("call" in entry && entry.type !== "plan") {
      latestByCallId.get(entry.call)?.outcome.push(entry);
    }
    return [];
  });
}

interface Correction {
  removes: Entry[];
  adds: Entry[];
}

/**
 * Returns a string by which two outcomes can be compared. Error text, commits and pull requests are
 * ignored.
 */
function outcomeKey({ outcome }: CallWithOutcome): string {
  return outcome.filter(({ type }) => !/^(?:error|commit|pull-request)$/.test(type))
    .map((entry) => entry.type === "result" ? entry.ok : entry.type).join();
}

const hasResult = ({ outcome }: CallWithOutcome): boolean =>
  outcome.some(({ type }) => type === "result");
const lacksCommandAndPaths = ({ tool }: CallWithOutcome): boolean => !tool.command && !tool.paths;

function hasWrongOutcome(stored: CallWithOutcome, offered: CallWithOutcome): boolean {
  // Normal capture adds a missing outcome, and a damaged transcript must not remove a stored
  // outcome.
  if (!hasResult(stored) || offered.outcome.length === 0) return false;
  // A hook may have seen an exit code that the transcript lacks.
  if (stored.outcome.some(isProvisional) && !hasResult(offered)) return false;
  return outcomeKey(stored) !== outcomeKey(offered);
}

function changesToCall(stored: CallWithOutcome, offered: CallWithOutcome): Correction | [] {
  if (lacksCommandAndPaths(stored) && !lacksCommandAndPaths(offered)) {
    return { removes: [stored.tool, ...stored.outcome], adds: [offered.tool, ...offered.outcome] };
  }
  return hasWrongOutcome(stored, offered) ? { removes: stored.outcome, adds: offered.outcome } : [];
}

/**
 * Returns the corrections to tool calls. Calls are matched by entry id, or else by the host's call
 * id if that is unique.
 */
function changesToCalls(storedEntries: Entry[], offered: Entry[]): Correction[] {
  const [storedCalls, offeredCalls] = [groupByCall(storedEntries), groupByCall(offered)];
  const byId = new Map(storedCalls.map((toolCall) => [toolCall.tool.id, toolCall]));
  const storedByCall = Map.groupBy(storedCalls, ({ tool }) => tool.call);
  const offeredByCall = Map.groupBy(offeredCalls, ({ tool }) => tool.call);
  return offeredCalls.flatMap((toolCall) => {
    const { id, call } = toolCall.tool;
    const sameCall = storedByCall.get(call) ?? [];
    const isUsedOnce = sameCall.length === 1 && offeredByCall.get(call)?.length === 1;
    const stored = byId.get(id) ?? (isUsedOnce ? sameCall[0] : undefined);
    return stored ? changesToCall(stored, toolCall) : [];
  });
}

/** Whether a stored prompt is this delegation, perhaps inside the host's wrapper. */
function wasStoredAs(
  delegation: EntryOf<"delegation">,
  prompt: EntryOf<"user">,
  isSubagent: boolean,
): boolean {
  const { id, at, text = "" } = prompt;
  const isWrapped = /^<\w+>/.test(text);
  if (id === delegation.id || (at === delegation.at && (isWrapped || text === delegation.text))) {
    return true;
  }
  // A prompt from a hook, or from a transcript without times, has the same text but a different
  // time.
  const hasSameText = isWrapped ? text.includes(delegation.text) : text === delegation.text;
  return hasSameText && (isProvisional(prompt) || isSubagent);
}

/**
 * Returns the corrections for delegations (another agent's prompts) that were stored as the user's
 * prompts.
 */
function changesToPrompts(storedEntries: Entry[], offered: Entry[]): Correction[] {
  const isSubagent = storedEntries[0]?.type === "session" && !!storedEntries[0].parent;
  const prompts = new Set(storedEntries.filter((entry) => entry.type === "user"));
  const storedDelegations = new Set(
    storedEntries.flatMap((entry) =>
      entry.type === "delegation" ? `${entry.at} ${entry.text}` : []
    ),
  );
  return offered.flatMap((entry) => {
    if (entry.type !== "delegation" || storedDelegations.has(`${entry.at} ${entry.text}`)) {
      return [];
    }
    const prompt = [...prompts].find((other) => wasStoredAs(entry, other, isSubagent));
    return prompt && prompts.delete(prompt) ? { removes: [prompt], adds: [entry] } : [];
  });
}

/**
 * Derives a new entry id. An id's first letter may show the entry's source, so only the last 16
 * digits change.
 */
const replacementId = (id: string, correction: string): string =>
  id.slice(0, -16) + checksum(`${id} ${correction}`);

function purgeSession(context: Context, project: string, name: string): void {
  markSyncRepositoriesOutdated(context.env);
  writeTombstone(context.env, project, name);
  eraseSession(context.env, project, name);
  eraseDerived(context, project);
}

function repair(context: Context, project: string, name: string, rereading: Rereading): number {
  const { entries, internal, dryRun } = rereading;
  const path = sessionPath(context.env, project, name);
  const storedEntries = inOrder(readEntries(path));
  const [start] = storedEntries;
  if (start?.type !== "session" || (internal && !start.background)) return 0;
  if (internal) {
    if (!dryRun) purgeSession(context, project, name);
    return 1;
  }
  const changes = [
    ...changesToCalls(storedEntries, entries),
    ...changesToPrompts(storedEntries, entries),
  ];
  const foreground = (rereading.foreground && start.background) || undefined;
  const count = changes.length + Number(!!foreground);
  if (count === 0 || dryRun) return count;
  const ids = new Set(storedEntries.map(({ id }) => id));
  const removes = changes.flatMap(({ removes }) => removes.map(({ id }) => id));
  const id = checksum(`correction ${removes.join()}`);
  const adds = changes.flatMap(({ adds }) => adds)
    .map((entry) => ({
      ...entry,
      id: ids.has(entry.id) ? replacementId(entry.id, id) : entry.id,
      late: true,
    }));
  const at = storedEntries.at(-1)?.at ?? start.at;
  rewriteSession(
    path,
    [...adds, { id, at, type: "correction", removes, foreground }],
    applyCorrections,
  );
  logSessionRewritten(context, project, name);
  return count;
}

/** Applies the corrections, and returns how many calls, prompts or sessions were corrected. */
export async function repairSession(
  context: Context,
  project: Identity,
  rereading: Rereading,
): Promise<number> {
  const name = sessionName(rereading.host, rereading.session);
  const work = (): number => repair(context, project.id, name, rereading);
  return rereading.dryRun ? work() : await withSessionLock(context, name, work);
}
