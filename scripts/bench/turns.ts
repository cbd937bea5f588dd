/**
 * `deno task bench:turns FOLDER [--build A,B] [--sessions N]`: measures the CPU time of hooks in
 * real sessions. Each build imports a project's older sessions. The events of the last N sessions
 * are then replayed through the hook commands that the build installed.
 */
import { parseArgs } from "node:util";
import { readJournal } from "../../src/home/journal.ts";
import { makeEnvironment } from "../../src/system/environment.ts";
import { readState, writeAtomic } from "../../src/system/files.ts";
import { resolveUserPath, runScript } from "../build/project.ts";
import { createScratch, type Scratch, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { timeOnce } from "./speed/measure.ts";
import { makeSubjects, type Subject } from "./speed/subjects.ts";
import { markdownTable } from "./speed/table.ts";
import { hookEventsOf, type HostEvent } from "./turns/events.ts";

const { values: flags, positionals: [folder] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    build: { type: "string", default: "launcher" },
    sessions: { type: "string", default: "8" },
  },
});

type InstalledHooks = Record<string, { matcher?: string; hooks: { command: string }[] }[]>;

/** One build's scratch home, its checkout, and the hooks that it installed. */
interface Installation {
  scratch: Scratch;
  cwd: string;
  hooks: InstalledHooks;
}

/**
 * The CPU time of one event. `cpuMs` has one value per build, and `row` is the table row's label.
 */
interface EventCost {
  row: string;
  project: string;
  cpuMs: number[];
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
  const install = ["install", "--host", "claude", "--scope", "global", "--apply", "--yes"];
  await scratch.run(executable, install);
  const settings = readState<{ hooks: InstalledHooks }>(`${scratch.home}/.claude/settings.json`);
  if (!settings) throw new Error(`"${executable}" installed no hooks`);
  return { scratch, cwd, hooks: settings.hooks };
}

/** Runs every installed hook that matches an event, and returns their total CPU milliseconds. */
async function timeHooks(
  installation: Installation,
  session: Session,
  event: HostEvent,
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
    const job = { command: ["sh", "-c", command], cwd, prepare: () => input };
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

async function replay(
  root: string,
  subjects: Subject[],
  sessions: Session[],
): Promise<EventCost[]> {
  const past = sessions.toSorted((a, b) => a.startMs - b.startMs);
  const latest = past.splice(-Number(flags.sessions));
  const installations: Installation[] = [];
  for (const [index, subject] of subjects.entries()) {
    installations.push(await installBuild(`${root}/${index}`, subject, past));
  }
  const costs: EventCost[] = [];
  for (const session of latest) {
    for (const event of hookEventsOf(session.text)) {
      const cpuMs: number[] = [];
      for (const installation of installations) {
        cpuMs.push(await timeHooks(installation, session, event));
      }
      if (cpuMs.some(Boolean)) {
        costs.push({ row: rowLabel(event), project: session.project, cpuMs });
      }
    }
    for (const installation of installations) assertCaptured(installation, session);
  }
  return costs;
}

function render(costs: EventCost[], subjects: Subject[]): string {
  const tableRow = ([label, group]: [string, EventCost[]]): string[] => [
    label,
    String(group.length),
    ...subjects.map((_, index) =>
      (group.reduce((sum, { cpuMs }) => sum + (cpuMs[index] ?? 0), 0) / group.length).toFixed(1)
    ),
  ];
  return markdownTable([
    ["Mean ms of CPU", "Events", ...subjects.map(({ name }) => name)],
    ...[...Map.groupBy(costs, ({ row }) => row)].map(tableRow),
    tableRow(["All", costs]),
    ...[...Map.groupBy(costs, ({ project }) => `All in ${project}`)].map(tableRow),
  ]);
}

await runScript(() =>
  withScratch(async ({ root }) => {
    if (!folder) {
      throw new Error("Name a folder with one subfolder of Claude Code sessions a project");
    }
    if (!/^[1-9]\d*$/.test(flags.sessions)) {
      throw new Error(`--sessions takes a number from 1, not "${flags.sessions}"`);
    }
    const subjects = await makeSubjects(flags.build.split(","), root);
    const costs: EventCost[] = [];
    for (const sessions of readCorpus(resolveUserPath(folder)).values()) {
      if (sessions.some(({ host }) => host !== "claude")) {
        throw new Error("Name a folder of Claude Code sessions");
      }
      costs.push(...await withScratch(({ root }) => replay(root, subjects, sessions)));
    }
    console.log(render(costs, subjects));
  })
);
