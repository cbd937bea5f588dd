/**
 * `deno task bench:sessions FOLDER [--executable PATH] [--out FOLDER]`: replays real sessions in
 * order of time through the hooks, and scores what the next agent is told.
 */
import { parseArgs } from "node:util";
import { readText, removeTree, writeAtomic } from "../../src/system/files.ts";
import { script, typedPath } from "../build/project.ts";
import { LAUNCHER, type Scratch, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { scoreHandoff } from "./sessions/handoff.ts";
import { hasFailed } from "./sessions/judge.ts";
import { errorOf, scoreHint, scoreWhatWorks } from "./sessions/lessons.ts";
import { makeTally } from "./sessions/tally.ts";

const { values: flags, positionals: [folder] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { executable: { type: "string", default: LAUNCHER }, out: { type: "string" } },
});
const executable = typedPath(flags.executable);
const tally = makeTally();

async function replay(
  { root, home, run, repository }: Scratch,
  sessions: Session[],
): Promise<void> {
  const cwd = await repository("project");
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  /** The text that a hook gives the model. */
  const hook = async (event: string, payload: object): Promise<string> => {
    const input = JSON.stringify({ cwd, ...payload });
    const reply = await run(executable, ["hook", event, "--host", "claude"], { input });
    return JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
  };
  const seen = new Set<string>();
  const briefFor = async (session: Session): Promise<string> => {
    writeAtomic(`${cwd}/.git/HEAD`, `ref: refs/heads/${session.branch}\n`);
    return (await hook("session-start", { source: "startup" })).replaceAll(cwd, session.cwd);
  };

  /** A session begins, knowing only those that have ended. */
  async function begin(session: Session): Promise<void> {
    if (session.runs.length === 0) return;
    scoreWhatWorks(tally, session, await briefFor(session));
    let isHinted = false;
    for (const [at, failed] of session.runs.entries()) {
      if (!hasFailed(failed)) continue;
      const payload = {
        hook_event_name: failed.flagged ? "PostToolUseFailure" : "PostToolUse",
        tool_name: "Bash",
        tool_input: { command: failed.command.replaceAll(session.cwd, cwd) },
        [failed.flagged ? "error" : "tool_response"]: failed.output.replaceAll(session.cwd, cwd),
        transcript_path: `${cwd}/.git/HEAD`,
      };
      const hint = await hook("post-tool", { ...payload, session_id: `live-${session.name}` });
      // With no session's id, a hint is not held back for having been given.
      const onOffer = hint || (isHinted ? await hook("post-tool", payload) : "");
      isHinted ||= hint !== "";
      scoreHint(tally, session, at, { hint, onOffer }, !seen.has(errorOf(failed)));
    }
    removeTree(`${home}/.carryover/state/queue`);
  }

  async function end(session: Session): Promise<void> {
    for (const failed of session.runs.filter(hasFailed)) seen.add(errorOf(failed));
    const transcript = `${root}/transcripts/${session.name}.jsonl`;
    writeAtomic(`${cwd}/.git/HEAD`, `ref: refs/heads/${session.branch}\n`);
    writeAtomic(transcript, session.text.replaceAll(session.cwd, cwd));
    await hook("session-end", { session_id: session.name, transcript_path: transcript });
    const brief = await briefFor(session);
    removeTree(`${home}/.carryover/state/queue`);
    const stored = (readText(`${memory}/sessions/claude-${session.name}.jsonl`) ?? "").split("\n")
      .filter((line) => line.includes('"type":"user"')).map((line) => JSON.parse(line).text);
    scoreHandoff(tally, session, brief, stored.join("\n").replaceAll(cwd, session.cwd));
    if (flags.out) {
      writeAtomic(typedPath(`${flags.out}/${session.project}/${session.name}.md`), brief);
    }
  }

  const events = sessions.flatMap((session) => [
    { at: session.start, happen: () => begin(session) },
    { at: session.end + 0.5, happen: () => end(session) },
  ]);
  for (const { happen } of events.sort((a, b) => a.at - b.at)) await happen();
}

await script(async () => {
  if (!folder) {
    throw new Error("Name a folder with one subfolder of Claude Code sessions a project");
  }
  for (const sessions of readCorpus(typedPath(folder)).values()) {
    await withScratch((scratch) => replay(scratch, sessions));
  }
  console.log(tally.table());
  if (flags.out) writeAtomic(typedPath(`${flags.out}/misses.tsv`), tally.misses());
});
