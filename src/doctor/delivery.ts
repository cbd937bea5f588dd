/**
 * Checks that a host's hooks really run, by simulating a hook call in this process and by reading
 * the journal. It never executes a command from a host's config file.
 */
import { runHook } from "../events/dispatch.ts";
import type { Context } from "../home/context.ts";
import { type JournalEntry, lastPrefilterSkip } from "../home/journal.ts";
import { describeTranscript } from "../import/recognise.ts";
import { readConfig } from "../install/report.ts";
import { CERTIFICATE_VARIABLES } from "../sync/http/certificates.ts";
import { deadlineIn } from "../system/deadline.ts";
import { isWithin } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { modifiedAt, realPath, statOf } from "../system/files.ts";
import { randomId } from "../system/hash.ts";
import { parseJson } from "../system/json.ts";
import { byteLength } from "../system/text.ts";
import { formatAge, MINUTE } from "../system/time.ts";
import { BRIEF_TAG } from "../text/sanitise.ts";
import { type HostInstallation, installCommand } from "./artifacts.ts";
import { type Check, fail, ok } from "./check.ts";
import { loadTranscripts } from "../hosts/transcripts.ts";

type HookInstallation = Pick<HostInstallation, "host" | "site" | "since">;

const TIME_LIMIT_MS = 1500;
/** How long after the last hook call a transcript may appear without counting as missed. */
const TRANSCRIPT_GRACE_MS = 10 * MINUTE;

/** Returns the longest string in a hook's JSON reply, which is the text for the model. */
function modelTextIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.values(value).map(modelTextIn).reduce((a, b) => a.length > b.length ? a : b, "");
}

/** Simulates the host's first hook call as a dry run, and checks the brief's size and speed. */
async function checkSimulatedHook(
  context: Context,
  { host }: HookInstallation,
  folder: string,
): Promise<Check[]> {
  const { dialect } = host;
  const event = dialect?.contextEvents[0];
  if (!dialect || !event) return [];
  const session = `doctor-${randomId()}`;
  const payload = dialect.examplePayload?.(session, folder) ??
    { session_id: session, cwd: folder, source: "startup" };
  const report: JournalEntry = { at: 0, host: host.id, event };
  // Drop the other variables: they would make an agent that runs doctor look like the calling host.
  const variables = Object.fromEntries(
    ["PATH", "CARRYOVER_TOKEN", ...CERTIFICATE_VARIABLES]
      .map((name) => [name, context.env.variables[name]]),
  );
  const hookContext = {
    ...context,
    env: { ...context.env, variables },
    isHook: true,
    deadline: deadlineIn(TIME_LIMIT_MS / 2),
  };
  const startedAt = performance.now();
  const reply = await runHook(hookContext, {
    event,
    registered: host,
    payload,
    report,
    dryRun: true,
  });
  const elapsedMs = Math.round(performance.now() - startedAt);
  const text = reply.startsWith("{") ? modelTextIn(parseJson(reply)) : reply;
  const size = byteLength(text);
  const problem = report.error ??
    (!text.startsWith(`<${BRIEF_TAG}>`)
      ? "the reply holds no brief"
      : size > dialect.maxContextBytes
      ? `${size} bytes is over its cap`
      : elapsedMs > TIME_LIMIT_MS && `it took ${elapsedMs} ms`);
  const id = `${host.id}.replay`;
  return [
    problem
      ? fail(id, `${host.name}: a replayed ${event} failed: ${problem}`, "carryover brief")
      : ok(
        id,
        `${host.name}: a replayed ${event} gives a brief of ${size} bytes in ${elapsedMs} ms`,
      ),
  ];
}

/**
 * Returns the start time of the latest session that should have triggered this installation's
 * hooks, or undefined if no such session began after `after`.
 */
async function latestSessionAfter(
  { host, site }: HookInstallation,
  after: number,
): Promise<number | undefined> {
  const transcripts = await loadTranscripts(host.id);
  if (!transcripts || (site.local && transcripts.form === "database")) return undefined;
  return transcripts.find(site.env).map((path) => {
    const info = statOf(path);
    // Prefer the creation time: a session that was running during the install keeps writing its
    // transcript, but never loaded the hooks.
    const createdAt = transcripts.form === "database" ? undefined : info?.birthtime?.getTime();
    return { path, at: Math.min(createdAt || Infinity, modifiedAt(info)) };
  }).filter(({ at }) => at > after).sort((a, b) => b.at - a.at).find(({ path }) => {
    if (!site.local && !host.nativeSession) return true;
    const facts = attempt(() => describeTranscript(transcripts, path));
    // A copy that `resume --whole` wrote has no turns of its own until the host has run it.
    if (host.nativeSession && facts?.spoken === false) return false;
    return !site.local || isWithin(realPath(facts?.cwd ?? "/"), realPath(site.root));
  })?.at;
}

/** Fails if the host has had a session that triggered no hook, judging by the journal. */
async function checkHookHistory(
  installed: HookInstallation,
  journal: JournalEntry[],
): Promise<Check> {
  const { host, site, since } = installed;
  const id = `${host.id}.delivery`;
  const hostEntries = journal.filter((entry) => entry.host === host.id);
  const lastJournalledAt = hostEntries.findLast(({ event }) => event !== "catch-up")?.at ?? 0;
  const lastCallAt = Math.max(lastJournalledAt, lastPrefilterSkip(site.env, host.id));
  const firedAt = lastCallAt > 0 && lastCallAt >= (since ?? 0) ? lastCallAt : undefined;
  const describeWhen = (at: number | undefined): string =>
    at === undefined ? "never" : formatAge(at, site.env.now());
  const searchFrom = firedAt === undefined ? since : firedAt + TRANSCRIPT_GRACE_MS;
  const missedSessionAt = searchFrom === undefined
    ? undefined
    : await latestSessionAfter(installed, searchFrom);
  if (missedSessionAt !== undefined) {
    const hookStatus = firedAt === undefined
      ? "our hook has never fired since install"
      : `our hook last fired ${describeWhen(firedAt)}`;
    return fail(
      id,
      `${host.name} had a session ${describeWhen(missedSessionAt)}, but ${hookStatus}`,
      host.manualSteps?.hooks ?? installCommand(installed, "install-hooks"),
    );
  }
  if (firedAt === undefined) {
    const reason = "no session has run with carryover's hooks since the install";
    return { ...ok(id, `${host.name}: not checked yet, because ${reason}`), unchecked: true };
  }
  const briefedAt = hostEntries.findLast((entry) => entry.briefed)?.at;
  const capturedAt = hostEntries.findLast((entry) => entry.captured)?.at;
  return ok(
    id,
    `${host.name}: real session last briefed: ${describeWhen(briefedAt)}; last captured: ${
      describeWhen(capturedAt)
    }`,
  );
}

/** Runs the simulated call and the journal check. `folder` is the simulated working directory. */
export async function checkHooksRun(
  context: Context,
  installation: HookInstallation,
  journal: JournalEntry[],
  folder: string,
): Promise<Check[]> {
  return [
    ...await checkSimulatedHook(context, installation, folder),
    await checkHookHistory(installation, journal),
  ];
}

/** Checks that no host setting blocks the installed hooks, and that the hooks run. */
export async function checkDelivery(
  context: Context,
  installed: HostInstallation,
  journal: JournalEntry[],
  folder: string,
): Promise<Check[]> {
  const { host, site, pieces } = installed;
  const id = `${host.id}.${site.scope}`;
  if (!pieces.some(({ channel }) => channel === "hooks")) {
    return host.dialect
      ? [ok(`${id}.hooks`, `${host.name}: hooks not installed (rules and skills only)`)]
      : [];
  }
  const blockers = (host.hookBlockers?.(site, readConfig) ?? []).map(({ message, fix }) =>
    fail(`${id}.gate`, `${host.name}: ${message}`, fix)
  );
  return [...blockers, ...await checkHooksRun(context, installed, journal, folder)];
}
