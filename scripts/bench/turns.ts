/**
 * `deno task bench:turns FOLDER [--build A,B] [--sessions N]`: what hooks cost in real sessions.
 * Each build imports a project's past, and then gets the events of its last sessions through the
 * commands that it installed.
 */
import { parseArgs } from "node:util";
import { readJournal } from "../../src/home/journal.ts";
import { makeEnvironment } from "../../src/system/environment.ts";
import { readState, writeAtomic } from "../../src/system/files.ts";
import { script, typedPath } from "../build/project.ts";
import { type Scratch, scratchAt, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { timeOnce } from "./speed/measure.ts";
import { makeSubjects, type Subject } from "./speed/subjects.ts";
import { markdownTable } from "./speed/table.ts";
import { eventsOf, type HostEvent } from "./turns/events.ts";

const { values: flags, positionals: [folder] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    build: { type: "string", default: "launcher" },
    sessions: { type: "string", default: "8" },
  },
});

type InstalledHooks = Record<string, { matcher?: string; hooks: { command: string }[] }[]>;

/** One build's own home and checkout. */
interface Site {
  scratch: Scratch;
  cwd: string;
  hooks: InstalledHooks;
}

/** One event, and each build's CPU time for it. */
interface Cost {
  row: string;
  project: string;
  cpu: number[];
}

async function makeSite(root: string, { executable }: Subject, past: Session[]): Promise<Site> {
  const scratch = scratchAt(root);
  const cwd = await scratch.repository("project");
  for (const { name, text, cwd: recorded } of past) {
    writeAtomic(`${root}/past/${name}.jsonl`, text.replaceAll(recorded, cwd));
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

/** The CPU time of every hook that a build has for an event. */
async function fire(site: Site, session: Session, event: HostEvent): Promise<number> {
  const { scratch, cwd, hooks } = site;
  const transcript_path = `${scratch.root}/${session.name}.jsonl`;
  const written = event.written.replaceAll(session.cwd, cwd);
  Deno.writeTextFileSync(transcript_path, written, { append: true });
  const common = { session_id: session.name, transcript_path, cwd, hook_event_name: event.name };
  const input = JSON.stringify({ ...common, ...event.fields }).replaceAll(session.cwd, cwd);
  const matching = (hooks[event.name] ?? [])
    .filter(({ matcher }) => !matcher || matcher.split("|").includes(event.tool ?? ""));
  let cpu = 0;
  for (const { command } of matching.flatMap(({ hooks }) => hooks)) {
    const job = { command: ["sh", "-c", command], cwd, prepare: () => input };
    cpu += (await timeOnce(scratch, job)).cpu;
  }
  return cpu;
}

/** A hook that failed, or captured nothing, would look fast. */
function checkWork({ scratch: { env, root } }: Site, session: Session): void {
  const runs = readJournal(makeEnvironment(env, "linux", root))
    .filter((run) => run.session === session.name);
  const error = runs.find(({ error }) => error)?.error;
  if (error || !runs.some(({ captured }) => captured)) {
    throw new Error(`Session ${session.name} was not captured: ${error ?? "no hook stored it"}`);
  }
}

function rowOf({ name, tool }: HostEvent): string {
  return tool ? `\`${name}\`, ${tool === "Bash" ? "a shell command" : "an edit"}` : `\`${name}\``;
}

async function replay(root: string, subjects: Subject[], sessions: Session[]): Promise<Cost[]> {
  const past = sessions.toSorted((a, b) => a.start - b.start);
  const latest = past.splice(-Number(flags.sessions));
  const sites: Site[] = [];
  for (const [at, subject] of subjects.entries()) {
    sites.push(await makeSite(`${root}/${at}`, subject, past));
  }
  const costs: Cost[] = [];
  for (const session of latest) {
    for (const event of eventsOf(session.text)) {
      const cpu: number[] = [];
      for (const site of sites) cpu.push(await fire(site, session, event));
      if (cpu.some(Boolean)) costs.push({ row: rowOf(event), project: session.project, cpu });
    }
    for (const site of sites) checkWork(site, session);
  }
  return costs;
}

function render(costs: Cost[], subjects: Subject[]): string {
  const line = ([label, some]: [string, Cost[]]): string[] => [
    label,
    String(some.length),
    ...subjects.map((_, at) =>
      (some.reduce((sum, { cpu }) => sum + (cpu[at] ?? 0), 0) / some.length).toFixed(1)
    ),
  ];
  return markdownTable([
    ["Mean ms of CPU", "Events", ...subjects.map(({ name }) => name)],
    ...[...Map.groupBy(costs, ({ row }) => row)].map(line),
    line(["All", costs]),
    ...[...Map.groupBy(costs, ({ project }) => `All in ${project}`)].map(line),
  ]);
}

await script(() =>
  withScratch(async ({ root }) => {
    if (!folder) {
      throw new Error("Name a folder with one subfolder of Claude Code sessions a project");
    }
    if (!/^[1-9]\d*$/.test(flags.sessions)) {
      throw new Error(`--sessions takes a number from 1, not "${flags.sessions}"`);
    }
    const subjects = await makeSubjects(flags.build.split(","), root);
    const costs: Cost[] = [];
    for (const sessions of readCorpus(typedPath(folder)).values()) {
      if (sessions.some(({ host }) => host !== "claude")) {
        throw new Error("Name a folder of Claude Code sessions");
      }
      costs.push(...await withScratch(({ root }) => replay(root, subjects, sessions)));
    }
    console.log(render(costs, subjects));
  })
);
