/**
 * `deno task bench:sessions FOLDER… [--only capture|whole|cuts] [--seed TEXT] [--executable PATH] [--out FOLDER]`:
 * imports real sessions and checks what is stored. Then it replays them through the hooks, whole and cut
 * off, and scores what the next agent is told.
 */
import { parseArgs } from "node:util";
import { writeAtomic } from "../../src/system/files.ts";
import { script, typedPath } from "../build/project.ts";
import { LAUNCHER, withScratch } from "../build/scratch.ts";
import type { Bench } from "./sessions/bench.ts";
import { readCorpus } from "./sessions/corpus.ts";
import { pickCut } from "./sessions/cuts.ts";
import {
  captureTable,
  disagreements,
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
const executable = typedPath(flags.executable);
const isWanted = (part: string): boolean => !flags.only || flags.only === part;
const findings: SessionFinding[][] = [];
const tally = makeTally();
const out = flags.out && typedPath(flags.out);
const withBench = (replay: (bench: Bench) => Promise<void>): Promise<void> =>
  withScratch((scratch) => replay({ ...scratch, executable, tally, out }));

await script(async () => {
  if (folders.length === 0 || !/^(?:capture|whole|cuts|)$/.test(flags.only ?? "")) {
    throw new Error(
      "Name folders that have one subfolder of sessions a project. --only takes capture, whole or cuts",
    );
  }
  for (const all of folders.flatMap((folder) => [...readCorpus(typedPath(folder)).values()])) {
    if (isWanted("capture")) {
      findings.push(await withScratch((scratch) => replayCapture(scratch, executable, all)));
    }
    const sessions = all.filter(({ isSubagent }) => !isSubagent);
    if (isWanted("whole")) await withBench((bench) => replayWhole(bench, sessions));
    for (const session of isWanted("cuts") ? sessions : []) {
      const cut = pickCut(session, flags.seed);
      const earlier = sessions.filter(({ end }) => end < session.start).slice(-2);
      if (cut) await withBench((bench) => replayCut(bench, session, earlier, cut));
    }
  }
  if (isWanted("capture")) {
    console.log(captureTable(findings.flat()));
    if (out) writeAtomic(`${out}/capture.tsv`, disagreements(findings.flat()));
  }
  if (flags.only === "capture") return;
  console.log(tally.table());
  if (out) writeAtomic(`${out}/misses.tsv`, tally.misses());
});
