/** `/api`: what another machine's carryover asks of this one in hybrid and remote mode. */
import * as z from "zod/mini";
import { findCandidates } from "../handoff/choice.ts";
import { BUDGET_RANGE } from "../home/config.ts";
import { type Context, reaches } from "../home/context.ts";
import { GLOBAL } from "../home/layout.ts";
import { sessionFor } from "../operations/ids.ts";
import { parse, parseInput, text } from "../operations/operation.ts";
import { checkMayWrite, checkPermitted, checkReach } from "../operations/permission.ts";
import { servedOperations } from "../operations/table.ts";
import { authorName } from "../projects/author.ts";
import { projectFor } from "../projects/identify.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import { HOOK_CALLS } from "../operations/routing/hook_operations.ts";
import { checkProtocol } from "../sync/http/protocol.ts";
import { Failure } from "../system/errors.ts";
import { asFields } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { storedGlobs } from "../vault/records/globs.ts";
import { ORIGINS } from "../vault/records/record.ts";
import { type Entry, isEntry } from "../vault/sessions/session.ts";
import { named } from "./access.ts";
import { answerExchange } from "../operations/answer_sync.ts";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";

const maybe = (most: number) => z.optional(text(most));
const texts = z.array(text(4096));
const flag = z.optional(z.boolean());
const name = z.string().check(z.regex(/^[a-z0-9][a-z0-9-]{0,79}$/));
const session = z.object({ host: name, id: text(4096) });

const ENVELOPE = z.object({
  call: z.string(),
  project: z.object({ id: name, name: text(300), remote: maybe(1000), root: maybe(64) }),
  input: z.unknown(),
  places: z.optional(z.array(z.tuple([text(4096), texts]))),
  caller: z.optional(z.object({
    origin: z.enum(ORIGINS),
    agent: maybe(40),
    author: maybe(1000),
    confined: flag,
    request: maybe(64),
    session: z.optional(session),
    branch: maybe(1000),
    standpoint: z.optional(STANDPOINT),
    notices: z.optional(texts),
  })),
});

const WORK_QUESTION = z.object({ standpoint: STANDPOINT, session: maybe(400) });

const ENTRIES = z.array(
  z.custom<Entry>((entry) => isEntry(entry) && /^[\w-]{1,80}$/.test(entry.id)),
);

const INPUTS = {
  compose: z.object({
    budget: z.int().check(z.gte(1), z.lte(BUDGET_RANGE.max)),
    query: maybe(LIMITS.queryCharacters),
    standpoint: z.optional(STANDPOINT),
    handoffOnly: maybe(200),
    notices: z.optional(texts),
    trapsOnly: flag,
    reminds: flag,
    since: z.optional(z.object({ at: z.number(), session: text(200) })),
  }),
  store: z.object({
    start: z.object({
      host: name,
      session: text(4096),
      branch: maybe(1000),
      worktree: maybe(4096),
      folder: maybe(4096),
      topic: maybe(100),
      background: flag,
      scripted: z.optional(z.union([z.boolean(), z.literal("scheduled")])),
      follows: maybe(200),
      forkOf: maybe(200),
      parent: maybe(200),
    }),
    entries: ENTRIES,
    size: z.optional(z.number()),
    forks: flag,
    opening: maybe(80),
    repeating: flag,
    backfill: flag,
    replayed: flag,
  }),
  repair: z.object({
    host: name,
    session: text(4096),
    entries: ENTRIES,
    foreground: flag,
    internal: flag,
    dryRun: flag,
  }),
  traps: z.object({ paths: texts, had: texts }),
  "command-traps": z.object({
    command: text(LIMITS.message),
    had: texts,
    mayStop: flag,
    stopsOnly: flag,
  }),
  hint: z.object({
    command: text(LIMITS.message),
    error: text(1000),
    top: maybe(4096),
    folder: maybe(4096),
    had: texts,
  }),
  recall: z.object({ prompt: text(LIMITS.queryCharacters), had: texts }),
};

export async function answerCall(server: Context, body: unknown): Promise<unknown> {
  const { protocol, request } = asFields(body);
  checkProtocol(protocol, "client");
  const { places, ...envelope } = parse(ENVELOPE, request);
  const { call, project: identity, input, caller: claimed = { origin: "agent" } } = envelope;
  const author = server.visitor?.author ?? authorName(claimed.author);
  const context = { ...server, places, visitor: named(server.visitor ?? {}, author) };
  const caller = { ...claimed, author };
  const project = identity.id === GLOBAL ? NO_PROJECT : projectFor(context, identity);
  const operation = servedOperations().find(({ name }) => name === call);
  if (operation) {
    const parsed = parseInput(operation, input, caller);
    checkPermitted(context, project.id, operation, parsed);
    // Only `--all-projects` gets here from a project that the token lacks.
    const known = reaches(context, project.id) ? project : NO_PROJECT;
    return await operation.run({ context, project: known, caller }, parsed as never);
  }
  const isExchange = call === "trade";
  // A trade of the global records alone is answered, without any.
  if (!isExchange || project !== NO_PROJECT) {
    checkReach(context, project.id, isExchange ? ": to keep it here, set hybridProjects" : "");
  }
  if (isExchange) {
    return await answerExchange(context, project, input, {
      readOnly: server.visitor?.readOnly,
      withoutGlobal: !reaches(context, GLOBAL),
      author: server.visitor?.author,
    });
  }
  if (call === "globs") return await storedGlobs(context, project);
  if (call === "traces") {
    const { standpoint, session } = parse(WORK_QUESTION, input);
    const named = session &&
      await sessionFor({ context, project, caller: { ...caller, standpoint } }, session);
    return (await findCandidates(context, project.id, standpoint, named)).traces;
  }
  if (!Object.hasOwn(INPUTS, call)) {
    throw new Failure("USAGE", `The server does not offer "${call.slice(0, 40)}"`);
  }
  if (call === "store" || call === "repair") {
    checkMayWrite(context, ", so no session is stored: set capture to off");
  }
  const hook = call as keyof typeof INPUTS;
  return await HOOK_CALLS[hook](context, project, parse(INPUTS[hook], input) as never);
}
