/**
 * `deno task bench:sessions FOLDER… [--only capture|whole|cuts] [--seed TEXT] [--executable PATH]
 * [--out FOLDER]`
 *
 * Scores carryover on real sessions, in three parts:
 * - capture: imports the sessions, and compares what was stored with the transcripts.
 * - whole: replays complete sessions through the hooks, and scores briefs, hints and handoffs.
 * - cuts: truncates each session in mid-turn, and scores the brief that the next agent gets.
 */
import { parseArgs } from "node:util";
import { writeAtomic } from "../../src/system/files.ts";
import { resolveUserPath, runScript } from "../build/project.ts";
import { LAUNCHER, withScratch } from "../build/scratch.ts";
import type { ReplayContext } from "./sessions/replay_context.ts";
import { readCorpus } from "./sessions/corpus.ts";
import { pickCut } from "./sessions/cuts.ts";
import {
  captureTable,
  disagreementsTsv,
  replayCapture,
  type SessionFinding,
} from "./sessions/replay_capture.ts";
import { replayCut } from "./sessions/replay_cut.ts";
import { replayWhole } from "./sessions/replay_whole.ts";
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
const executable = resolveUserPath(flags.executable);
const isWanted = (part: string): boolean => !flags.only || flags.only === part;
const findings: SessionFinding[][] = [];
const tally = makeTally();
const outFolder = flags.out && resolveUserPath(flags.out);
const withReplayContext = (replay: (context: ReplayContext) => Promise<void>): Promise<void> =>
  withScratch((scratch) => replay({ ...scratch, executable, tally, outFolder }));

await runScript(async () => {
  if (folders.length === 0 || !/^(?:capture|whole|cuts|)$/.test(flags.only ?? "")) {
    throw new Error(
      "Name folders that have one subfolder of sessions a project. --only takes capture, whole or cuts",
    );
  }
  for (
    const projectSessions of folders.flatMap((
      folder,
    ) => [...readCorpus(resolveUserPath(folder)).values()])
  ) {
    if (isWanted("capture")) {
      findings.push(
        await withScratch((scratch) => replayCapture(scratch, executable, projectSessions)),
      );
    }
    const sessions = projectSessions.filter(({ isSubagent }) => !isSubagent);
    if (isWanted("whole")) await withReplayContext((context) => replayWhole(context, sessions));
    for (const session of isWanted("cuts") ? sessions : []) {
      const cut = pickCut(session, flags.seed);
      const earlier = sessions.filter(({ endMs }) => endMs < session.startMs).slice(-2);
      if (cut) await withReplayContext((context) => replayCut(context, session, earlier, cut));
    }
  }
  if (isWanted("capture")) {
    console.log(captureTable(findings.flat()));
    if (outFolder) writeAtomic(`${outFolder}/capture.tsv`, disagreementsTsv(findings.flat()));
  }
  if (flags.only === "capture") return;
  console.log(tally.table());
  if (outFolder) writeAtomic(`${outFolder}/misses.tsv`, tally.misses());
});
