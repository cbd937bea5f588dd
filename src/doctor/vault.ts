/**
 * Checks the settings, the vault's permissions, format and contents, the queue, and hook errors.
 */
import { catchUp } from "../capture/catch_up.ts";
import { listQueued } from "../capture/queue.ts";
import type { Context } from "../home/context.ts";
import { checkFormat, FORMAT_FILE, VAULT_FORMAT } from "../home/format.ts";
import { readJournal } from "../home/journal.ts";
import { configPath, GLOBAL, vaultPath } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import { projectIds } from "../projects/projects.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { dropIndexes, indexProblems, updateIndexes } from "../search/index/maintenance.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { shellWord } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { DAY, formatAge } from "../system/time.ts";
import { listRecords } from "../vault/records/listing.ts";
import { warningsOf } from "../vault/records/warnings.ts";
import { type Check, fail, findingsOrOk, FIX_COMMAND, ok, skip, warn } from "./check.ts";
import { checkSharing } from "./sync.ts";

function checkHomeMode({ env }: Context): Check {
  const home = env.carryoverHome;
  if (env.platform === "windows") {
    return skip("vault.mode", `Who can read ${home} is not checked on Windows`);
  }
  const info = statOf(home);
  if (!info) return ok("vault.mode", `${home} does not exist yet`);
  const mode = (info.mode ?? 0) & 0o777;
  if (mode === 0o700) return ok("vault.mode", `${home} is private to you`);
  const problem = mode & 0o077 ? "other users can read your memory" : "nothing can be saved";
  return fail(
    "vault.mode",
    `${home} has mode ${mode.toString(8)}: ${problem}`,
    `chmod 700 ${shellWord(home)}`,
    () => Deno.chmodSync(home, 0o700),
  );
}

async function checkRecordsAndIndexes(context: Context): Promise<Check[]> {
  const records: Check[] = [];
  const indexes: Check[] = [];
  for (const owner of [GLOBAL, ...projectIds(context.env)]) {
    const { damaged, records: parsedRecords } = await listRecords(context, owner, {
      ownOnly: true,
    });
    for (const { path, problem } of damaged) {
      const message = `The record ${path} does not parse and is skipped: ${problem}`;
      records.push(fail("vault.records", message, `$EDITOR ${shellWord(path)}`));
    }
    for (const { path, problem } of warningsOf(context.env, parsedRecords)) {
      records.push(
        warn("vault.records", `Check ${path}: ${problem}`, `$EDITOR ${shellWord(path)}`),
      );
    }
    const rebuild = (): Promise<void> =>
      dropIndexes(context, owner).then(() => updateIndexes(context, owner));
    const problems = await indexProblems(context.env, owner);
    if (!problems) {
      indexes.push(
        skip("vault.index", `The index of ${owner} is not checked: a write is unfinished`),
      );
    }
    for (const problem of problems ?? []) {
      indexes.push(fail("vault.index", `The index is corrupt: ${problem}`, FIX_COMMAND, rebuild));
    }
  }
  // In remote mode the records are on the server, where this machine cannot check them.
  if (!memoryOf(context).hasLocalVault) return [...records, ...indexes];
  return [
    ...findingsOrOk(records, "vault.records", "Every record parses"),
    ...findingsOrOk(indexes, "vault.index", "No session index is corrupt"),
  ];
}

/** Checks for sessions that wait to be captured, and for writes that the server lacks. */
function checkQueue(context: Context): Check[] {
  const waitingSessions = listQueued(context.env).filter(({ waiting: waitingSessions }) =>
    waitingSessions
  );
  const memory = memoryOf(context);
  const unsentProjects = memory.unsentProjects();
  return findingsOrOk(
    [
      ...waitingSessions.length > 0
        ? [
          warn(
            "queue",
            `The queue holds ${count(waitingSessions.length, "session")}: ${
              waitingSessions[0]?.waiting
            }`,
            FIX_COMMAND,
            () => catchUp(context),
          ),
        ]
        : [],
      ...unsentProjects.length > 0
        ? [
          warn(
            "queue",
            `The queue holds writes of ${count(unsentProjects.length, "project")} for the server`,
            FIX_COMMAND,
            () => memory.syncWithServer(undefined, 60_000),
          ),
        ]
        : [],
    ],
    "queue",
    "The queue is empty",
  );
}

function checkHookErrors({ env }: Context): Check[] {
  const recent = readJournal(env).filter(({ at }) => env.now() - at < 3 * DAY);
  const findings = [...new Set(recent.map(({ host }) => host))].flatMap((host) => {
    const errors = recent.filter((entry) => entry.host === host && entry.error);
    const lastError = errors.at(-1);
    if (!lastError) return [];
    const message = `${
      count(errors.length, "recent hook error")
    } for ${host}; the last, in ${lastError.event} ${
      formatAge(lastError.at, env.now())
    }: ${lastError.error}`;
    return [
      warn(
        "hooks.errors",
        message,
        `tail ${shellWord(statePath(env, "journal", host))}`,
      ),
    ];
  });
  return findingsOrOk(findings, "hooks.errors", "No recent hook errors");
}

export async function checkVault(context: Context): Promise<Check[]> {
  const { env, config } = context;
  const editCommand = `$EDITOR ${shellWord(configPath(env))}`;
  const settings = config.problems.map((problem) =>
    (problem.startsWith("Unknown key") ? warn : fail)("config", problem, editCommand)
  );
  const basicChecks = [
    ...findingsOrOk(settings, "config", `Mode ${config.mode}, capture ${config.capture}`),
    checkHomeMode(context),
  ];
  try {
    const hasVault = checkFormat(env);
    basicChecks.push(
      ok(
        "vault.format",
        hasVault
          ? `Vault format ${VAULT_FORMAT} at ${vaultPath(env)}`
          : "No vault yet: the first write makes it",
      ),
    );
  } catch (error) {
    const fix = codeOf(error) === "NEWER_FORMAT"
      ? "upgrade carryover"
      : `echo ${VAULT_FORMAT} > ${shellWord(vaultPath(env, FORMAT_FILE))}`;
    return [...basicChecks, fail("vault.format", describeError(error), fix)];
  }
  return [
    ...basicChecks,
    ...await checkRecordsAndIndexes(context),
    // A server that refuses calls also fills the queue and the journal, so its remedy comes first.
    ...await checkSharing(context),
    ...checkQueue(context),
    ...checkHookErrors(context),
  ];
}
