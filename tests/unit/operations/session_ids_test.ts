/** A session is found by any spelling of its id, and has one title. */
import assert from "node:assert/strict";
import { sessionName } from "../../../src/home/layout.ts";
import { matchSessions } from "../../../src/operations/session_ids.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, scenario, write } from "../../support/world.ts";

const UUID = "0c7d01fd-5e80-7000-8000-00000000abcd";
const PACKED = UUID.replaceAll("-", "");

Deno.test("each host's spelling of an id finds the session", () => {
  const others = ["claude-0c7d9999-5e80-7000-8000-00000000abcd", "opencode-ses_3F9AKq"];
  for (
    const [name, ...spellings] of [
      [
        `codex-${UUID}`,
        UUID.toUpperCase(),
        PACKED,
        `{${UUID}}`,
        `urn:uuid:${UUID}`,
        "0c7d01fd",
        "Codex-0C7D01",
        `[codex-${UUID}]`,
        `rollout-2026-09-01T09-00-00-${UUID}`,
        `C:\\Users\\me\\sessions\\2026\\rollout-2026-09-01T09-00-00-${UUID}.jsonl.zst`,
      ],
      [`claude-sdk-${UUID}`, UUID, `~/.claude/projects/-work-shop/${UUID}.jsonl`],
      [`gemini-${UUID}`, "chats/session-2026-09-01T09-00-0c7d01fd.json"],
      [`pi-${UUID}`, `2026-09-01T09-00-00-000Z_${UUID}.jsonl`],
      [`amp-T-${UUID}`, `T-${UUID}`, UUID, "t-0c7d01", `https://example.com/threads/T-${UUID}`],
      [`openhands-${PACKED}`, UUID, `conversations/${PACKED}/base_state.json`],
      [`kimi-${UUID}`, `session_${UUID}`],
      ["opencode-ses_3f9aKq", "ses_3f9aKq", "3f9aKq"],
      [sessionName("openclaw", "agent:main:42"), "agent:main:42"],
    ]
  ) {
    for (const text of spellings) {
      assert.deepEqual(matchSessions([...others, name], text).names, [name], text);
    }
  }
  for (const text of ["", "-", `claude-${UUID}`, "src/0c7d.json", `${UUID}0`, "5e80-7000"]) {
    assert.deepEqual(matchSessions([`codex-${UUID}`], text).names, [], text);
  }
});

scenario("every command that takes a session takes each spelling of its id", async (world) => {
  const memory = inProcess(world);
  const { name, path } = claudeSession(world, UUID).user("Fix the rounding in refunds").agent("Ok");
  claudeSession(world, "0c7d0199-1").user("Serve port 8000 and port 7000 behind 5e80").agent("Ok");
  await memory.import();
  const found = async (query, more) =>
    (await memory.call("search", { query, ...more })).results.map(({ id }) => id);
  for (const id of [UUID, PACKED.toUpperCase(), path, "0c7d01fd", "claude-0c7d01f"]) {
    assert.deepEqual(await found(id), [name], id);
    assert.equal((await memory.call("get", { id })).session, name);
    assert.equal((await memory.call("get", { id: `${id}:2` })).id, `${name}:2`);
    assert.equal((await memory.call("sessions", { id })).id, name);
    assert.equal((await memory.call("handoff", { session: id })).handoff.session, name);
    assert.equal((await memory.call("resume", { wanted: id })).session, name);
  }
  assert.equal((await found(`what happened in ${UUID}?`))[0], name);
  assert.equal((await found("0c7d01")).length, 2);
  await assert.rejects(memory.call("get", { id: "0c7d01" }), /ambiguous/);
  assert.deepEqual(await found("0c7"), []);
  assert.deepEqual(await found(UUID, { host: "codex" }), []);
  const unknown = UUID.replace("abcd", "ffff");
  assert.deepEqual(await found(unknown), []);
  await assert.rejects(memory.call("resume", { wanted: unknown }), /No session/);
});

for (const customTitle of [undefined, "Spring cleaning"]) {
  scenario(`a session has one title everywhere, named ${customTitle}`, async (world) => {
    const memory = inProcess(world);
    const task = "Now add a CSV export of the supplier invoices";
    const { name, path } = claudeSession(world, "a").user("Fix the rounding in refunds")
      .agent("The walrus rounding is fixed.").user(task).agent("Added.");
    if (customTitle) {
      write(path, `${JSON.stringify({ type: "custom-title", customTitle })}\n`, { append: true });
    }
    await memory.import();
    const title = customTitle ? `${customTitle}: ${task}` : task;
    assert.deepEqual([
      (await memory.call("search", { query: "walrus" })).results[0].task,
      (await memory.call("sessions")).sessions[0].title,
      (await memory.call("get", { id: name })).title,
      (await memory.call("get", { id: `${name}:1` })).title,
      (await memory.call("resume", { wanted: name })).task,
    ], Array(5).fill(title));
    includes(await memory.text("get", { id: name }), title);
    includes(await memory.text("handoff"), `Task: ${title}`);
    includes(await memory.text("brief"), title);
    includes(await memory.text("search", { query: "walrus" }), "Began with: Fix the rounding");
  });
}
