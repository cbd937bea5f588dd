import assert from "node:assert/strict";
import { jobEndTurns, recordJobStart } from "../../../src/hosts/shared/transcripts/jobs.ts";
import { readOpencodeMessages } from "../../../src/hosts/opencode/messages.ts";
import { READERS } from "../../support/readers.ts";

/** For each host, a record of a given kind, and a kind that is known to hold nothing. */
const RECORDS = {
  gemini: [(kind) => ({ [`$${kind}`]: {} }), "patch"],
  qwen: [(subtype) => ({ type: "system", subtype }), "ui_telemetry"],
  pi: [(type) => ({ type, id: "a", parentId: null }), "model_change"],
  kimi: [(type) => ({ type, time: 1788253200000 }), "usage.record"],
  droid: [(type) => ({ type }), "agent_turn_outcome"],
  grok: [(sessionUpdate) => ({ update: { sessionUpdate } }), "turn_completed"],
  kiro: [(type) => ({ payload: { type } }), "usage_summary"],
  antigravity: [(type) => ({ step_index: 1, source: "SYSTEM", type }), "EPHEMERAL_MESSAGE"],
  windsurf: [(type) => ({ type, [type]: {} }), "view_file"],
};

for (const [id, [recordOf, known]] of Object.entries(RECORDS)) {
  Deno.test(`${id}'s reader tells bookkeeping from a record of a new kind`, () => {
    const { read } = READERS[id];
    assert.deepEqual(read(recordOf(known), {}), []);
    assert.equal(read(recordOf("novel"), {}), undefined);
  });
}

const withoutCounts = (turns) => turns.filter(({ records }) => !records);
const answer = (parts, info) => [{ info: { id: "m", role: "assistant", ...info }, parts }];

Deno.test("opencode's reader tells bookkeeping from a part of a new kind", () => {
  assert.deepEqual(readOpencodeMessages(answer([{ type: "step-start" }])), []);
  assert.equal(readOpencodeMessages(answer([{ type: "novel" }])), undefined);
});

Deno.test("a turn that was cut off is marked in Gemini CLI and opencode", () => {
  const { read } = READERS.gemini;
  for (
    const turns of [
      read({ id: "m", type: "info", content: "Request cancelled." }, {}),
      read({ id: "m", type: "error", content: "[API Error: quota]" }, {}),
      readOpencodeMessages(answer([], { error: { name: "MessageAbortedError" } })),
    ]
  ) {
    assert.deepEqual(withoutCounts(turns), [{
      id: "m",
      at: undefined,
      type: "turn-end",
      interrupted: true,
    }]);
  }
  const compacts = answer([], { error: { name: "ContextOverflowError" } });
  assert.deepEqual(readOpencodeMessages(compacts), []);
});

Deno.test("a slash command that opencode gives to a subagent is kept by its name", () => {
  const parts = [{ type: "subtask", command: "review", prompt: "The command's own text" }];
  const turns = readOpencodeMessages([{ info: { role: "user" }, parts }]);
  assert.deepEqual(withoutCounts(turns).map(({ type, text }) => [type, text]), [[
    "skill",
    "review",
  ]]);
});

Deno.test("a job ends once, for the latest call that got its id, and the state stays small", () => {
  const state = {};
  for (let job = 0; job < 1000; job++) recordJobStart(state, job, `call ${job}`);
  recordJobStart(state, 999, "after a restart");
  const saved = JSON.stringify(state);
  assert.ok(saved.length < 2000);
  const later = JSON.parse(saved);
  const end = () =>
    jobEndTurns(later, 999, {}, { code: 1 }).map(({ call, outcome }) => [call, outcome]);
  assert.deepEqual(end(), [["after a restart", "failed"]]);
  assert.deepEqual(end(), []);
});
