/**
 * `deno task bench:sessions FOLDER… [--only whole|cuts] [--seed TEXT] [--executable PATH] [--out FOLDER]`:
 * replays real sessions through the hooks, whole and cut off, and scores what the next agent is told.
 */
import { parseArgs } from "node:util";
import { readText, removeTree, writeAtomic } from "../../src/system/files.ts";
import { byteLength } from "../../src/system/text.ts";
import { DAY, isoTime, MINUTE } from "../../src/system/time.ts";
import { script, typedPath } from "../build/project.ts";
import { IDENTITY, LAUNCHER, type Scratch, withScratch } from "../build/scratch.ts";
import { readCorpus, type Session } from "./sessions/corpus.ts";
import { branchAt, type Cut, pickCut, scoreCut, uncommittedAt } from "./sessions/cuts.ts";
import { scoreHandoff } from "./sessions/handoff.ts";
import { hasFailed } from "./sessions/judge.ts";
import { errorOf, scoreHint, scoreWhatWorks } from "./sessions/lessons.ts";
import { plainExcerpt, whatCameNext } from "./sessions/plain_excerpt.ts";
import { makeTally } from "./sessions/tally.ts";

const { values: flags, positionals: folders } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    executable: { type: "string", default: LAUNCHER },
    out: { type: "string" },
    only: { type: "string" },
    seed: { type: "string", default: "" },
  },
});
const executable = typedPath(flags.executable);
const tally = makeTally();
const CUT_AGE = 20 * MINUTE;
const OLD_BRIEF_BYTES = 2200;

/** The text that a hook gives the model. */
async function hookText(
  run: Scratch["run"],
  event: string,
  payload: object,
  host = "claude",
): Promise<string> {
  const reply = await run(executable, ["hook", event, "--host", host], {
    input: JSON.stringify(payload),
  });
  return JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
}

/** Stores the two sessions before a cut and then the cut one, all moved in time so that it is recent. */
async function replayCut(
  { root, env, run, repository }: Scratch,
  session: Session,
  earlier: Session[],
  cut: Cut,
): Promise<void> {
  env.GIT_COMMITTER_DATE = isoTime(Date.now() - 365 * DAY);
  const cwd = await repository("project");
  const kept = `${session.text.split("\n").slice(0, cut.lines).join("\n")}\n`;
  const dated = /"timestamp": ?"([^"]+)"/g;
  const shift = Date.now() - CUT_AGE - Date.parse([...kept.matchAll(dated)].at(-1)?.[1] ?? "");
  for (const { name, text, cwd: folder } of [...earlier, { ...session, text: kept }]) {
    const moved = text.replace(
      dated,
      (_, time) => `"timestamp":"${isoTime(Date.parse(time) + shift)}"`,
    );
    writeAtomic(`${root}/transcripts/${name}.jsonl`, moved.replaceAll(folder, cwd));
  }
  await run("git", ["checkout", "-q", "-B", branchAt(cut, session)], { cwd });
  const files = uncommittedAt(cut, session.cwd).map((path) => `${cwd}/${path}`);
  for (const path of files) writeAtomic(path, "");
  await run("git", ["add", "."], { cwd });
  await run("git", [...IDENTITY, "commit", "-q", "--amend", "--no-edit"], { cwd });
  for (const path of files) writeAtomic(path, "edited\n");
  await run(executable, ["import", `${root}/transcripts`, "--host", session.host], { cwd });
  const next = { cwd, session_id: "next", source: "startup" };
  const brief = (await hookText(run, "session-start", next)).replaceAll(cwd, session.cwd);
  scoreCut(tally, session, cut, brief);
  if (!flags.out) return;
  const texts = { brief, excerpt: plainExcerpt(cut), next: whatCameNext(cut) };
  for (const [kind, text] of Object.entries(texts)) {
    writeAtomic(typedPath(`${flags.out}/cuts/${session.project}/${session.name}.${kind}.md`), text);
  }
}

async function replay(
  { root, home, run, repository }: Scratch,
  sessions: Session[],
): Promise<void> {
  const cwd = await repository("project");
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  const hook = (event: string, payload: object, host?: string): Promise<string> =>
    hookText(run, event, { cwd, ...payload }, host);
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
    await hook(
      "session-end",
      { session_id: session.id, transcript_path: transcript },
      session.host,
    );
    const brief = await briefFor(session);
    const handoff = (await run(executable, ["handoff"], { cwd })).replaceAll(cwd, session.cwd);
    const size = byteLength(brief);
    if (session.end < Date.now() - 14 * DAY) {
      tally.count(
        "Briefs of at most 2,200 bytes, weeks after a session",
        session.project,
        size <= OLD_BRIEF_BYTES,
        `${session.name} ${size}`,
      );
    }
    removeTree(`${home}/.carryover/state/queue`);
    const stored = (readText(`${memory}/sessions/claude-${session.name}.jsonl`) ?? "").split("\n")
      .filter((line) => line.includes('"type":"user"')).map((line) => JSON.parse(line).text);
    scoreHandoff(tally, session, handoff, stored.join("\n").replaceAll(cwd, session.cwd));
    if (flags.out) {
      writeAtomic(
        typedPath(`${flags.out}/${session.project}/${session.name}.md`),
        `${brief}\n\n${handoff}`,
      );
    }
  }

  const events = sessions.flatMap((session) => [
    { at: session.start, happen: () => begin(session) },
    { at: session.end + 0.5, happen: () => end(session) },
  ]);
  for (const { happen } of events.sort((a, b) => a.at - b.at)) await happen();
}

await script(async () => {
  if (folders.length === 0 || !/^(?:whole|cuts|)$/.test(flags.only ?? "")) {
    throw new Error(
      "Name folders that have one subfolder of sessions a project. --only takes whole or cuts",
    );
  }
  for (const sessions of folders.flatMap((folder) => [...readCorpus(typedPath(folder)).values()])) {
    if (flags.only !== "cuts") await withScratch((scratch) => replay(scratch, sessions));
    for (const session of flags.only === "whole" ? [] : sessions) {
      const cut = pickCut(session, flags.seed);
      const earlier = sessions.filter(({ end }) => end < session.start).slice(-2);
      if (cut) await withScratch((scratch) => replayCut(scratch, session, earlier, cut));
    }
  }
  console.log(tally.table());
  if (flags.out) writeAtomic(typedPath(`${flags.out}/misses.tsv`), tally.misses());
});
