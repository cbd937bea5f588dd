/**
 * `deno task bench:turns FOLDER [--build A,B] [--sessions N] [--records N]`: measures the CPU time of
 * hooks in real sessions, and the bytes that carryover adds to each session's context. Each build
 * imports a project's older sessions, and gets stand-in records. The events of the last N sessions
 * are then replayed through the hook commands that the build installed, each build in turn.
 */
import { parseArgs } from "node:util";
import { readJournal } from "../../src/home/journal.ts";
import { makeEnvironment } from "../../src/system/environment.ts";
import { readState, writeAtomic } from "../../src/system/files.ts";
import { resolveUserPath, runScript } from "../build/project.ts";
import { createScratch, GIT_IDENTITY, type Scratch, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { timeOnce } from "./speed/measure.ts";
import { makeSubjects, type Subject } from "./speed/subjects.ts";
import {
  addReplyBytes,
  type BytesByPart,
  type FixedContext,
  measureFixedContext,
} from "./turns/context.ts";
import { hookEventsOf, type HostEvent } from "./turns/events.ts";
import { writeStandInRecords } from "./turns/records.ts";
import { contextTable, cpuTable, type EventCost } from "./turns/report.ts";

const { values: flags, positionals: [folder] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    build: { type: "string", default: "launcher" },
    sessions: { type: "string", default: "8" },
    records: { type: "string", default: "50" },
  },
});

type InstalledHooks = Record<string, { matcher?: string; hooks: { command: string }[] }[]>;

/** One build's scratch home, its checkout, and the hooks that it installed. */
interface Installation {
  scratch: Scratch;
  cwd: string;
  hooks: InstalledHooks;
  recordCount: number;
  fixed: FixedContext;
}

interface Results {
  costs: EventCost[];
  /** Each session's added bytes, for each build. */
  sessions: BytesByPart[][];
  /** The number of records in each project. */
  recordCounts: number[];
  /** For each build, the size of the tool list with every definition. */
  allToolsBytes: number[];
}

async function installBuild(
  root: string,
  { executable }: Subject,
  past: Session[],
): Promise<Installation> {
  const scratch = createScratch(root);
  const cwd = await scratch.repository("project");
  for (const { name, text, cwd: recordedCwd } of past) {
    writeAtomic(`${root}/past/${name}.jsonl`, text.replaceAll(recordedCwd, cwd));
  }
  if (past.length > 0) {
    await scratch.run(executable, ["import", `${root}/past`, "--host", "claude"]);
  }
  const { memory } = JSON.parse(await scratch.run(executable, ["project", "--json"], { cwd }));
  const recordCount = writeStandInRecords(memory, cwd, past, Number(flags.records));
  if (recordCount > 0) {
    await scratch.run("git", ["add", "."], { cwd });
    await scratch.run("git", [...GIT_IDENTITY, "commit", "--allow-empty", "-qm", "files"], { cwd });
    // The records were written directly to disk, so run one untimed search to index them.
    await scratch.run(executable, ["search", "anything"], { cwd });
  }
  const install = ["install", "--host", "claude", "--scope", "global", "--apply", "--yes"];
  await scratch.run(executable, install);
  const settings = readState<{ hooks: InstalledHooks }>(`${scratch.home}/.claude/settings.json`);
  if (!settings) throw new Error(`"${executable}" installed no hooks`);
  const fixed = await measureFixedContext(scratch, cwd);
  return { scratch, cwd, hooks: settings.hooks, recordCount, fixed };
}

/**
 * Runs every installed hook that matches an event, adds their replies to `bytes`, and returns their
 * total CPU milliseconds.
 */
async function timeHooks(
  installation: Installation,
  session: Session,
  event: HostEvent,
  bytes: BytesByPart,
): Promise<number> {
  const { scratch, cwd, hooks } = installation;
  const transcript_path = `${scratch.root}/${session.name}.jsonl`;
  const written = event.appendedText.replaceAll(session.cwd, cwd);
  Deno.writeTextFileSync(transcript_path, written, { append: true });
  const common = { session_id: session.name, transcript_path, cwd, hook_event_name: event.name };
  const input = JSON.stringify({ ...common, ...event.fields }).replaceAll(session.cwd, cwd);
  const matching = (hooks[event.name] ?? [])
    .filter(({ matcher }) => !matcher || matcher.split("|").includes(event.tool ?? ""));
  let cpuMs = 0;
  for (const { command } of matching.flatMap(({ hooks }) => hooks)) {
    const verify = (output: string): void => addReplyBytes(bytes, event.name, output);
    const job = { command: ["sh", "-c", command], cwd, prepare: () => input, verify };
    cpuMs += (await timeOnce(scratch, job)).cpuMs;
  }
  return cpuMs;
}

/** Throws if a hook failed or the session was not captured, since broken hooks would look fast. */
function assertCaptured({ scratch: { env, root } }: Installation, session: Session): void {
  const runs = readJournal(makeEnvironment(env, "linux", root))
    .filter((run) => run.session === session.name);
  const error = runs.find(({ error }) => error)?.error;
  if (error || !runs.some(({ captured }) => captured)) {
    throw new Error(`Session ${session.name} was not captured: ${error ?? "no hook stored it"}`);
  }
}

function rowLabel({ name, tool }: HostEvent): string {
  return tool ? `\`${name}\`, ${tool === "Bash" ? "a shell command" : "an edit"}` : `\`${name}\``;
}

/** Replays one project's sessions, and adds the figures to `results`. */
async function replay(
  root: string,
  subjects: Subject[],
  sessions: Session[],
  results: Results,
): Promise<void> {
  const past = sessions.toSorted((a, b) => a.startMs - b.startMs);
  const latest = past.splice(-Number(flags.sessions));
  const installations: Installation[] = [];
  for (const [index, subject] of subjects.entries()) {
    installations.push(await installBuild(`${root}/${index}`, subject, past));
  }
  results.recordCounts.push(installations[0]?.recordCount ?? 0);
  results.allToolsBytes = installations.map(({ fixed }) => fixed.allToolsBytes);
  for (const session of latest) {
    const bytes = installations.map(({ fixed }) => ({ ...fixed.bytes }));
    results.sessions.push(bytes);
    for (const event of hookEventsOf(session.text)) {
      const cpuMs: number[] = [];
      for (const [index, installation] of installations.entries()) {
        cpuMs.push(await timeHooks(installation, session, event, bytes[index] ?? {}));
      }
      if (cpuMs.some(Boolean)) {
        results.costs.push({ row: rowLabel(event), project: session.project, cpuMs });
      }
    }
    for (const installation of installations) assertCaptured(installation, session);
  }
}

function render(
  { costs, sessions, recordCounts, allToolsBytes }: Results,
  builds: string[],
): string {
  const records = recordCounts.some(Boolean)
    ? `The corpus has no records, so each project got stand-ins made from its earlier sessions (${
      recordCounts.join(", ")
    }). Real records may be recalled more or less often.`
    : "The vault has no records, so briefs are shorter and hooks cheaper than in a project that has some.";
  const tools = "Claude Code sends most tools by name alone. With every definition, as other " +
    `hosts send them, the tool list has ${allToolsBytes.join(" and ")} bytes.`;
  return [cpuTable(costs, builds), contextTable(sessions, builds), records, tools].join("\n\n");
}

await runScript(() =>
  withScratch(async ({ root }) => {
    if (!folder) {
      throw new Error("Name a folder with one subfolder of Claude Code sessions a project");
    }
    if (!/^[1-9]\d*$/.test(flags.sessions)) {
      throw new Error(`--sessions takes a number from 1, not "${flags.sessions}"`);
    }
    if (!/^\d+$/.test(flags.records)) {
      throw new Error(`--records takes a number from 0, not "${flags.records}"`);
    }
    const subjects = await makeSubjects(flags.build.split(","), root);
    const results: Results = { costs: [], sessions: [], recordCounts: [], allToolsBytes: [] };
    for (const sessions of readCorpus(resolveUserPath(folder)).values()) {
      if (sessions.some(({ host }) => host !== "claude")) {
        throw new Error("Name a folder of Claude Code sessions");
      }
      await withScratch(({ root }) => replay(root, subjects, sessions, results));
    }
    console.log(render(results, subjects.map(({ name }) => name)));
  })
);
