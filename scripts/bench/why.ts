/**
 * `deno task bench:why SESSIONS REPOSITORIES [--executable PATH]`
 *
 * Scores `why` on labelled commits. SESSIONS has one folder for each project, with its transcripts
 * and a `commits.tsv` of lines `COMMIT<tab>SESSION…`. REPOSITORIES has a clone of the same name.
 */
import { parseArgs } from "node:util";
import { readText, writeAtomic } from "../../src/system/files.ts";
import { resolveUserPath, runScript } from "../build/project.ts";
import { LAUNCHER, type Scratch, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { lettersAndDigits } from "./sessions/judge.ts";
import { makeTally } from "./sessions/tally.ts";

const MAX_OLD_COMMITS = 50;

interface Answer {
  commit: { subject: string };
  sessions: { id: string; confidence: string }[];
}

const { values: flags, positionals: [sessionsFolder, repositoriesFolder] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { executable: { type: "string", default: LAUNCHER } },
});
const executable = resolveUserPath(flags.executable);
const tally = makeTally();

/** Whether the raw transcript has a `git commit` command with this subject. */
function ranCommit(session: Session | undefined, subject: string): boolean {
  return !!session?.runs.some(({ command }) =>
    /\bgit\b.*\bcommit\b/.test(command) &&
    lettersAndDigits(command).includes(lettersAndDigits(subject.replace(/ \(#\d+\)$/, "")))
  );
}

async function scoreProject(
  { root, run }: Scratch,
  project: string,
  sessions: Session[],
  labels: string,
  repository: string,
): Promise<void> {
  const cwd = `${root}/${project}`;
  await run("git", ["clone", "-q", "--shared", "--no-checkout", repository, cwd]);
  for (const { name, text, cwd: recordedCwd } of sessions) {
    writeAtomic(`${root}/sessions/${name}.jsonl`, text.replaceAll(recordedCwd, cwd));
  }
  await run(executable, ["import", `${root}/sessions`], { cwd });
  const why = async (commit: string): Promise<Answer> =>
    JSON.parse(await run(executable, ["why", commit, "--json"], { cwd }));
  for (
    const [id = "", ...labelled] of labels.trim().split("\n").map((line) => line.split(/[\s,]/))
  ) {
    const { commit, sessions: [first] } = await why(id);
    tally.count("Labelled commits linked", project, !!first, id);
    if (!first) continue;
    const named = sessions.find(({ host, id }) => first.id === `${host}-${id}`);
    const isLabelled = labelled.some((label) => first.id.endsWith(label));
    tally.count(`Links that are ${first.confidence} and labelled`, project, isLabelled, id);
    if (first.confidence !== "sure") continue;
    const isRight = isLabelled || ranCommit(named, commit.subject);
    tally.count("Sure links that are labelled, or ran the commit", project, isRight, id);
  }
  const firstStart = new Date(Math.min(...sessions.map(({ startMs }) => startMs))).toISOString();
  const older = await run("git", [
    "rev-list",
    `-${MAX_OLD_COMMITS}`,
    `--until=${firstStart}`,
    "HEAD",
  ], { cwd });
  for (const id of older.split("\n").filter(Boolean)) {
    const hasNoLink = (await why(id)).sessions.length === 0;
    tally.count("Commits older than every session, with no link", project, hasNoLink, id);
  }
}

await runScript(async () => {
  if (!sessionsFolder || !repositoriesFolder) {
    throw new Error("Name the folder of sessions, and the folder of repositories");
  }
  for (const [project, sessions] of readCorpus(resolveUserPath(sessionsFolder))) {
    const labels = readText(`${resolveUserPath(sessionsFolder)}/${project}/commits.tsv`);
    const repository = `${resolveUserPath(repositoriesFolder)}/${project}`;
    if (labels) {
      await withScratch((scratch) => scoreProject(scratch, project, sessions, labels, repository));
    }
  }
  console.log(tally.table());
});
