import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ROOT } from "../../../scripts/build/project.ts";
import { readBatch } from "../../../src/capture/reading.ts";
import { encode } from "../../../src/system/text.ts";
import { property, seeded } from "../../support/property.ts";
import { read, scenario, write } from "../../support/world.ts";
import { READERS } from "../../support/readers.ts";

const SAMPLES = [
  ["claude", "claude/transcript.edit.jsonl"],
  ["codex", "codex/transcript.edit.jsonl"],
  ["gemini", "gemini/transcript.jsonl"],
  ["qwen", "qwen/transcript.jsonl"],
  ["copilot", "copilot/transcript.jsonl"],
].map(([id, name]) => ({
  source: READERS[id],
  text: read(`${ROOT}/tests/samples/${name}`),
}));
const RECORDS = SAMPLES.flatMap(({ text }) =>
  text.trim().split("\n").map((line) => JSON.parse(line))
);

/** A copy with the value at the end of a walk replaced. */
function damaged(value, [step, ...steps], replacement) {
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: damaged(value[key], steps, replacement) });
}

property("no reader throws on a damaged record, or gives anything but text as text", [
  fc.constantFrom(...RECORDS),
  fc.array(fc.nat(), { minLength: 1, maxLength: 5 }),
  fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 0 })),
], (record, walk, replacement) => {
  for (
    const source of Object.values(READERS).filter(({ form }) => form !== "database")
  ) {
    for (const turn of source.read(damaged(record, walk, replacement), {}) ?? []) {
      for (
        const value of [
          turn.text,
          turn.command,
          turn.call,
          turn.name,
          turn.cwd,
          turn.branch,
          turn.session,
          ...turn.paths ?? [],
        ]
      ) {
        assert.ok(value === undefined || typeof value === "string");
      }
    }
  }
}, 3000);

scenario("a transcript gives the same turns wherever its writing was interrupted", (world) => {
  const path = `${world.root}/transcript.jsonl`;
  const turnsOf = ({ source, text }, cuts) => {
    const bytes = encode(text);
    const place = { offset: 0, state: {} };
    return [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length].flatMap(
      (end) => {
        const { turns, offset } = readBatch(
          source,
          write(path, bytes.subarray(0, end)),
          place,
          Infinity,
        );
        place.offset = offset;
        // Each reading counts its own records.
        return turns.filter(({ records }) => !records);
      },
    );
  };
  fc.assert(
    fc.property(fc.constantFrom(...SAMPLES), fc.array(fc.nat()), (sample, cuts) => {
      const whole = turnsOf(sample, []);
      assert.ok(whole.some(({ type }) => type === "user"));
      assert.deepEqual(turnsOf(sample, cuts), whole);
    }),
    seeded(100),
  );
});
