/**
 * Runs a command's or a tool's operation, with the steps before and after that all of them share.
 */
import { catchUp } from "../capture/catch_up.ts";
import { type QueuedSession, resumesEntry, writeQueued } from "../capture/queue.ts";
import { noteSaved } from "../events/checkpoint.ts";
import { noticesFor } from "../events/notices.ts";
import { dropChoice, standpointIn } from "../handoff/standpoint.ts";
import { type Context, withTimeLimit } from "../home/context.ts";
import { checkFormat, checkWritesAllowed } from "../home/format.ts";
import { sessionName } from "../home/layout.ts";
import { findHookHost } from "../hosts/hooks.ts";
import { pickUp } from "../import/pick_up.ts";
import { authorOf } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { rivalIds, strayIds } from "../projects/strays.ts";
import { memoryOf } from "./routing/memory.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { randomId } from "../system/hash.ts";
import type { Fields } from "../system/json.ts";
import { redactAndTell } from "../text/redact.ts";
import { visible } from "../text/sanitise.ts";
import type { Caller } from "./operation.ts";
import type { UserOperation } from "./user_operation.ts";

const CATCH_UP_TIME = 3000;
const PICK_UP_TIME = 2000;
const SERVER_TIME = 1000;

/**
 * Redacts secrets from the input, except in `skippedArguments`. `removed` describes the secrets.
 */
function withoutSecrets<Input extends Fields>(
  given: Input,
  names: string[] = [],
): { input: Input; removed: string[] } {
  const removed = new Set<string>();
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    if (typeof value !== "string") return value;
    // Strip invisible characters first, because they could split a secret and hide it from
    // redaction.
    const result = redactAndTell(visible(value));
    for (const what of result.removed) removed.add(what);
    return result.removed.length > 0 ? result.text : value;
  };
  const entries = Object.entries(given)
    .map(([name, value]) => [name, names.includes(name) ? value : clean(value)]);
  return { input: Object.fromEntries(entries) as Input, removed: [...removed] };
}

/**
 * Guesses the caller's session, for a host that does not say: the agent's open one in this tree.
 */
function likelySession(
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
function noteConsulted(
  env: Environment,
  queue: QueuedSession[],
  asker: Caller["session"],
  consulted: string,
): void {
  const queued = queue.find(({ host, session, held }) =>
    host === asker?.host && session === asker.id && !held
  );
  if (queued) {
    attempt(() => writeQueued(env, { ...queued, resumes: resumesEntry(consulted, env.now()) }));
  }
}

/** Merges into the project any memory that was stored under one of its earlier ids. */
async function gatherStrays(context: Context, project: Project): Promise<void> {
  // Flush sessions queued under old project ids, so that they are merged below.
  for (const id of rivalIds(context, project)) await catchUp(context, id);
  for (const stray of strayIds(context, project)) {
    await catchUp(context, stray);
    await (await import("../sync/link.ts")).adoptStray(context, stray, project);
  }
}

/**
 * Runs an operation for a person or an agent. It validates the input, redacts secrets from input
 * that will be stored or sent to a server, and checks permissions. It then brings the project up to
 * date, by capturing queued sessions and importing new ones, and runs the operation where the mode
 * keeps the vault.
 */
export async function perform<Input extends Fields, Output>(
  context: Context,
  project: Project,
  operation: UserOperation<Input, Output>,
  given: unknown,
  asker: Caller,
): Promise<Output> {
  const { env } = context;
  const memory = memoryOf(context);
  const writes = operation.isWrite;
  const parsed = operation.parse(given, asker);
  const { input, removed } = writes || !memory.keptHere
    ? withoutSecrets(parsed, operation.names)
    : { input: parsed, removed: [] };
  operation.checkPermitted(context, project, input);
  checkFormat(env);
  if (writes) checkWritesAllowed(context);
  // If this fails, as in a read-only vault, the next call tries again.
  await gatherStrays(withTimeLimit(context, CATCH_UP_TIME), project).catch(() => {});
  const queue = await catchUp(withTimeLimit(context, CATCH_UP_TIME), project.id);
  await pickUp(withTimeLimit(context, PICK_UP_TIME), project, { asker: asker.agent });
  const session = asker.session ?? likelySession(queue, project, asker.agent);
  const about = operation.aboutWork?.(input);
  const asking = session && sessionName(session.host, session.id);
  const standpoint = about && { ...standpointIn(context, project), asking };
  const caller: Caller = {
    standpoint,
    request: writes ? randomId() : undefined,
    author: writes ? await authorOf(context, project) : undefined,
    branch: project.checkout?.branch,
    ...asker,
    notices: operation.showsNotices ? noticesFor(context, project, queue, session?.id) : undefined,
    session,
  };
  if (operation.local) return await operation.run({ context, project, caller }, input);
  const output = await memory.run(operation, project, input, {
    caller,
    syncBefore: !writes || operation.needsLatest?.(input) ? SERVER_TIME : undefined,
    syncAfter: writes ? SERVER_TIME : undefined,
  });
  const consulted = operation.consults?.(input, output);
  if (consulted && consulted !== asking) noteConsulted(env, queue, session, consulted);
  // `resume`'s choice of work is cleared once a brief has delivered it. A host with hooks may call
  // the brief tool just before its first hook, so there the choice is left for the hook.
  const isOnlyBrief = about?.briefs && asker.confined && !findHookHost(asker.agent ?? "")?.dialect;
  if (standpoint?.chosen && isOnlyBrief) dropChoice(env, project);
  if (operation.savesKnowledge) noteSaved(env, project.id);
  return writes && removed.length > 0 ? { ...output, redacted: removed } : output;
}
