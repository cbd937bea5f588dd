/**
 * Runs a command's or a tool's operation, with the steps before and after that all of them share.
 */
import { catchUp } from "../capture/catch_up.ts";
import { type QueuedSession, resumesEntry, writeQueued } from "../capture/queue.ts";
import { recordLastSave } from "../events/checkpoint.ts";
import { noticesFor } from "../events/notices.ts";
import { savedOnNow } from "../handoff/branches/saving.ts";
import { clearResumeChoice, standpointIn } from "../handoff/standpoint.ts";
import { type Context, withTimeLimit } from "../home/context.ts";
import { checkFormat, checkWritesAllowed } from "../home/format.ts";
import { sessionName } from "../home/layout.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { catchUpHooklessHosts } from "../import/catch_up.ts";
import { heldByHost } from "../import/host_memory/overview.ts";
import { authorOf } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { alternativeIds, orphanedProjectIds } from "../projects/orphaned_projects.ts";
import { memoryOf } from "./routing/memory.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { randomId } from "../system/hash.ts";
import type { Fields } from "../system/json.ts";
import { redactWithReport } from "../text/redact.ts";
import { stripInvisible } from "../text/sanitise.ts";
import type { Caller } from "./operation.ts";
import type { UserOperation } from "./user_operation.ts";

const CATCH_UP_TIMEOUT_MS = 3000;
const PICK_UP_TIMEOUT_MS = 2000;
const SERVER_SYNC_TIMEOUT_MS = 1000;

/**
 * Redacts secrets from the input, except in `skippedArguments`. `removed` describes the secrets.
 */
function redactInput<Input extends Fields>(
  rawInput: Input,
  skippedArguments: string[] = [],
): { input: Input; removed: string[] } {
  const removed = new Set<string>();
  const redactValue = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(redactValue);
    if (typeof value !== "string") return value;
    // Strip invisible characters first, because they could split a secret and hide it from
    // redaction.
    const result = redactWithReport(stripInvisible(value));
    for (const description of result.removed) removed.add(description);
    return result.removed.length > 0 ? result.text : value;
  };
  const entries = Object.entries(rawInput)
    .map(([name, value]) => [name, skippedArguments.includes(name) ? value : redactValue(value)]);
  return { input: Object.fromEntries(entries) as Input, removed: [...removed] };
}

/**
 * Guesses the caller's session, for a host that does not say: the agent's open one in this tree.
 */
function guessCallerSession(
  queue: QueuedSession[],
  project: Project,
  agent: string | undefined,
): Caller["session"] {
  const queued = queue.find(({ host, ended, background, project: { checkout } }) =>
    host === agent && !ended && !background && checkout?.top === project.checkout?.top
  );
  return queued && { host: queued.host, id: queued.session };
}

/**
 * Records in the capture queue that the caller's session has read another session's handoff. The
 * caller's later steps show whether it continued that work.
 */
function recordHandoffRead(
  env: Environment,
  queue: QueuedSession[],
  callerSession: Caller["session"],
  shownSession: string,
): void {
  const queued = queue.find(({ host, session, held }) =>
    host === callerSession?.host && session === callerSession.id && !held
  );
  if (queued) {
    attempt(() => writeQueued(env, { ...queued, resumes: resumesEntry(shownSession, env.now()) }));
  }
}

/** Merges into the project any memory that was stored under one of its earlier ids. */
async function mergeOrphanedProjects(context: Context, project: Project): Promise<void> {
  // Flush sessions queued under old project ids, so that they are merged below.
  for (const id of alternativeIds(context, project)) await catchUp(context, id);
  for (const orphanId of orphanedProjectIds(context, project)) {
    await catchUp(context, orphanId);
    await (await import("../sync/link.ts")).linkOrphanedProject(context, orphanId, project);
  }
}

/**
 * Runs an operation for a person or an agent. It validates the input, redacts secrets from input
 * that will be stored or sent to a server, and checks permissions. It then brings the project up to
 * date, by capturing queued sessions and importing new ones, and runs the operation where the mode
 * keeps the vault.
 */
export async function performOperation<Input extends Fields, Output>(
  context: Context,
  project: Project,
  operation: UserOperation<Input, Output>,
  rawInput: unknown,
  baseCaller: Caller,
): Promise<Output> {
  const { env } = context;
  const memory = memoryOf(context);
  const isWrite = operation.isWrite;
  const validInput = operation.parse(rawInput, baseCaller);
  const parsedInput = await operation.resolveInput?.(env, validInput) ?? validInput;
  const { input, removed } = isWrite || !memory.hasLocalVault
    ? redactInput(parsedInput, operation.idArguments)
    : { input: parsedInput, removed: [] };
  operation.checkPermitted(context, project, input);
  checkFormat(env);
  if (isWrite) checkWritesAllowed(context);
  // A failure is ignored, for example in a read-only vault. The next call tries again.
  await mergeOrphanedProjects(withTimeLimit(context, CATCH_UP_TIMEOUT_MS), project).catch(() => {});
  const queue = await catchUp(withTimeLimit(context, CATCH_UP_TIMEOUT_MS), project.id);
  await catchUpHooklessHosts(withTimeLimit(context, PICK_UP_TIMEOUT_MS), project, {
    requestingHost: baseCaller.agent,
  });
  const session = baseCaller.session ?? guessCallerSession(queue, project, baseCaller.agent);
  const workContext = operation.workContext?.(input);
  const callerSessionName = session && sessionName(session.host, session.id);
  const standpoint = workContext &&
    { ...standpointIn(context, project), asking: callerSessionName };
  const caller: Caller = {
    standpoint,
    request: isWrite ? randomId() : undefined,
    author: isWrite ? await authorOf(context, project) : undefined,
    branch: project.checkout?.branch,
    savedOn: isWrite && baseCaller.origin !== "import"
      ? await savedOnNow(context, project)
      : undefined,
    ...baseCaller,
    notices: operation.showsNotices ? noticesFor(context, project, queue, session?.id) : undefined,
    held: workContext?.isBrief && baseCaller.agent
      ? heldByHost(env, baseCaller.agent, project)
      : undefined,
    session,
  };
  if (operation.runsOnClient || (operation.runsBesideGit && !memory.hasLocalVault)) {
    return await operation.run({ context, project, caller }, input);
  }
  const vaultOutput = await memory.run(operation, project, input, {
    caller,
    syncBeforeMs: !isWrite || operation.needsSyncFirst?.(input)
      ? SERVER_SYNC_TIMEOUT_MS
      : undefined,
    syncAfterMs: isWrite ? SERVER_SYNC_TIMEOUT_MS : undefined,
  });
  const output = await operation.addFromGit?.({ context, project, caller }, input, vaultOutput) ??
    vaultOutput;
  const shownSession = operation.handoffSessionShown?.(input, output);
  if (shownSession && shownSession !== callerSessionName) {
    recordHandoffRead(env, queue, session, shownSession);
  }
  // `resume`'s choice of work is cleared once a brief has delivered it. A host with hooks may call
  // the brief tool just before its first hook, so there the choice is left for the hook.
  const isBriefToolWithoutHooks = workContext?.isBrief && baseCaller.confined &&
    !findHookHost(baseCaller.agent ?? "")?.dialect;
  if (standpoint?.chosen && isBriefToolWithoutHooks) clearResumeChoice(env, project);
  if (operation.savesKnowledge) recordLastSave(env, project.id);
  return isWrite && removed.length > 0 ? { ...output, redacted: removed } : output;
}
