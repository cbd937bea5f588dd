/** Each host names a subagent's parent in its own way, and a purge follows them all. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { dashed, writeDatabase } from "../../support/samples.ts";
import { posixScenario, write } from "../../support/world.ts";

/** Each session's id, its parent's id, and its only prompt. */
const SESSIONS = [
  ["talk", undefined, "Feed the zebra"],
  ["helper", "talk", "Look for the zebra"],
  ["other", undefined, "Count the minks"],
  ["second", "other", "Look for minks"],
];
const AT = Date.parse("2026-09-01T09:00:00Z");
const jsonLines = (...records) => records.map((record) => JSON.stringify(record) + "\n").join("");

const WRITERS = {
  "cline": ({ home, cwd }) => {
    for (const [id, parent, text] of SESSIONS) {
      const folder = `${home}/.cline/data/sessions/${parent ?? id}`;
      const messages = [{ id, ts: AT, role: "user", content: [{ type: "text", text }] }];
      const agent = parent ? "subagent" : "lead";
      write(`${folder}/${id}.messages.json`, JSON.stringify({ sessionId: id, agent, messages }));
      if (!parent) write(`${folder}/${id}.json`, JSON.stringify({ cwd }));
    }
  },
  "cursor's CLI": ({ home, cwd }) => {
    const folder = `${home}/.cursor/projects/${dashed(cwd)}/agent-transcripts`;
    for (const [id, parent, text] of SESSIONS) {
      write(
        `${folder}/${parent ? `${parent}/subagents` : id}/${id}.jsonl`,
        jsonLines({ role: "user", message: { content: [{ type: "text", text }] } }),
      );
    }
  },
  "cursor's editor": ({ home, cwd }) =>
    writeDatabase(`${home}/.config/Cursor/User/globalStorage/state.vscdb`, {
      cursorDiskKV: SESSIONS.flatMap(([id, parent, text]) => [{
        key: `composerData:${id}`,
        value: {
          composerId: id,
          createdAt: AT,
          subagentInfo: parent && { parentComposerId: parent },
          fullConversationHeadersOnly: [{ bubbleId: id, type: 1 }],
        },
      }, { key: `bubbleId:${id}:${id}`, value: { type: 1, text, workspaceProjectDir: cwd } }]),
    }),
  "gemini": ({ home, cwd }) => {
    write(`${home}/.gemini/tmp/shop/.project_root`, cwd);
    for (const [id, parent, text] of SESSIONS) {
      write(
        `${home}/.gemini/tmp/shop/chats/${parent ? `${parent}/` : ""}${id}.jsonl`,
        jsonLines(
          { sessionId: id, projectHash: "h", kind: parent ? "subagent" : "main" },
          { id, timestamp: new Date(AT), type: "user", content: [{ text }] },
        ),
      );
    }
  },
  "goose": ({ home, cwd }) =>
    writeDatabase(`${home}/.local/share/goose/sessions/sessions.db`, {
      sessions: SESSIONS.map(([id, parent]) => ({
        id,
        working_dir: cwd,
        session_type: parent ? "sub_agent" : "user",
        parent_session_id: parent,
      })),
      messages: SESSIONS.map(([id, , text], index) => ({
        id: index,
        session_id: id,
        role: "user",
        content_json: [{ type: "text", text }],
        created_timestamp: AT / 1000,
      })),
    }),
};

async function assertPurgeFollows(world, memory, host) {
  assert.equal(world.said().length, SESSIONS.length);
  const { along } = await memory.call("forget", { id: `${host}-talk`, purge: true });
  assert.deepEqual(along, [`${host}-helper`]);
  assert.deepEqual(world.said().sort(), ["Count the minks", "Look for minks"]);
}

for (const [name, writeHistory] of Object.entries(WRITERS)) {
  posixScenario(`a purge takes the subagents of ${name}`, async (world) => {
    await world.repo();
    const memory = inProcess(world);
    writeHistory(world);
    await memory.import();
    await assertPurgeFollows(world, memory, name.split("'")[0]);
  });
}

posixScenario("a purge takes the subagents that opencode's plugin reported", async (world) => {
  const memory = inProcess(world);
  for (const [id, parent, text] of SESSIONS) {
    const info = { id, role: "user", time: { created: Date.now() } };
    const messages = [{ info, parts: [{ id: `part-${id}`, type: "text", text }] }];
    await memory.hook("stop", "opencode", { session_id: id, parent, messages });
  }
  await assertPurgeFollows(world, memory, "opencode");
});
