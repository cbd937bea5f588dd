/**
 * Benchmarks secret redaction. With a folder, prints everything that is redacted from its
 * transcripts, for a person to review. Without a folder, prints how the time grows with input size.
 *
 * Usage: deno run -A scripts/bench/redaction.ts [FOLDER of Claude Code or Codex transcripts]
 */
import { diffWordsWithSpace } from "diff";
import { gunzipSync } from "fflate";
import { findError } from "../../src/text/commands/error_line.ts";
import { readClaudeRecord } from "../../src/hosts/claude/transcript.ts";
import { readCodexRecord } from "../../src/hosts/codex/transcript.ts";
import type { Turn } from "../../src/hosts/shared/transcripts/turns.ts";
import { walkFiles } from "../../src/system/files.ts";
import { asFields, type Fields, parseJson } from "../../src/system/json.ts";
import { decode } from "../../src/system/text.ts";
import { redact } from "../../src/text/redact.ts";
import { WORST_INPUTS } from "./redaction_inputs.ts";

/**
 * Returns the texts that capture may pass to the redactor: messages, commands, plans, error lines.
 */
function redactableTexts(turn: Turn): (string | undefined)[] {
  if (turn.type === "tool") return [turn.command, turn.plan];
  if (turn.type === "result") return [turn.refusal, turn.output && findError(turn.output).line];
  return "text" in turn ? [turn.text] : [];
}

function readTurns(path: string): Turn[] {
  const bytes = Deno.readFileSync(path);
  const lines = decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes).split("\n");
  const records = lines.map(parseJson).map(asFields);
  const state: Fields = {};
  const isCodex = records[0]?.type === "session_meta";
  return records.flatMap((record) =>
    (isCodex ? readCodexRecord(record, state) : readClaudeRecord(record, state)) ?? []
  );
}

/** Returns each redacted span between `⟦` and `⟧`, preceded by up to 80 characters of context. */
function redactedSpans(text: string, redacted: string): string[] {
  const hits: string[] = [];
  let offset = 0;
  for (const { value, added, removed } of diffWordsWithSpace(text, redacted)) {
    if (removed) {
      hits.push(`${text.slice(Math.max(0, offset - 80), offset)}⟦${value.slice(0, 80)}⟧`);
    }
    if (!added) offset += value.length;
  }
  return hits;
}

function reportRedactions(folder: string): void {
  const paths = [...walkFiles(folder)].filter((path) => /\.jsonl(?:\.gz)?$/.test(path));
  const texts = new Set(paths.flatMap((path) => readTurns(path).flatMap(redactableTexts)));
  let [total, changed] = [0, 0];
  for (const text of texts) {
    if (!text) continue;
    total++;
    const redacted = redact(text);
    if (redacted === text) continue;
    changed++;
    for (const hit of redactedSpans(text, redacted)) console.log(JSON.stringify(hit));
  }
  console.log(`${changed} of ${total} distinct texts changed, in ${paths.length} transcripts`);
}

function reportGrowth(): void {
  const bestTimeMs = (text: string): number =>
    Math.min(...[1, 2, 3].map(() => {
      const start = performance.now();
      redact(text);
      return performance.now() - start;
    }));
  const rows = WORST_INPUTS.map((input) => {
    const [smallMs = 0, largeMs = 0] = [32_000, 256_000].map((size) => bestTimeMs(input(size)));
    return {
      input: JSON.stringify(input(60).slice(0, 40)),
      "ms at 256 KB": Math.round(largeMs),
      "times 32 KB's": Math.round(largeMs / smallMs),
    };
  });
  console.table(rows);
}

if (Deno.args[0]) reportRedactions(Deno.args[0]);
else reportGrowth();
