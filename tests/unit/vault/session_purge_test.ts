/** A session's purge takes its subagents, and keeps its turns out of every fork. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { CLOCK_TICK_MS } from "../../../src/system/files.ts";
import { inProcess } from "../../support/in_process.ts";
import { emptyRemote, everythingOn, teammate } from "../../support/team.ts";
import { line } from "../../support/transcripts.ts";
import { excludes, pause, read, scenario, write } from "../../support/world.ts";

/** Claude Code's transcripts of one project, written where that host keeps them. */
function transcripts(world) {
  const folder = `${world.home}/.claude/projects/shop`;
  const talk = (texts, more) =>
    texts.map((text, index) => line(world.cwd, index % 2 ? "assistant" : "user", text, more)).join(
      "",
    );
  const path = (id) => `${folder}/${id}.jsonl`;
  return {
    path,
    session: (id, ...texts) => write(path(id), talk(texts)),
    fork: (id, of, ...texts) => write(path(id), read(path(of)) + talk(texts)),
    subagent: (id, of, ...texts) =>
      write(
        path(`${of}/subagents/agent-${id}`),
        talk(texts, { isSidechain: true, agentId: id, sessionId: of }),
      ),
  };
}

const purge = (memory, id) => memory.call("forget", { id, purge: true });

for (const stored of ["by this release", "by 0.2.0"]) {
  scenario(`a purge takes subagents that were stored ${stored}, and later ones`, async (world) => {
    const memory = inProcess(world);
    const host = transcripts(world);
    host.session("talk", "Feed the zebra", "Fed");
    host.subagent("one", "talk", "Look for the zebra", "Found the zebra");
    host.session("talk-2", "Count the minks");
    host.subagent("two", "talk-2", "Look for minks");
    await memory.import();
    for (const path of stored === "by 0.2.0" ? world.files(/\/sessions\//) : []) {
      write(
        path,
        read(path).replace(/"parent":"[^"]*"/, (field) => " ".repeat(field.length - 5) + '"x":1'),
      );
    }
    assert.deepEqual((await purge(memory, "claude-talk")).along, ["claude-agent-one"]);
    host.subagent("three", "talk", "The zebra again");
    await memory.import();
    assert.deepEqual(world.said().sort(), ["Count the minks", "Look for minks"]);
    excludes(await everythingOn(world), "zebra");
  });
}

scenario("a purge takes subagents that worked in another repository", async (world) => {
  const memory = inProcess(world);
  const host = transcripts(world);
  const elsewhere = transcripts({ home: world.home, cwd: `${world.root}/library` });
  write(`${world.root}/library/.git/HEAD`, "ref: refs/heads/main\n");
  host.session("talk", "Feed the zebra", "Fed");
  elsewhere.subagent("one", "talk", "Look for the zebra");
  await memory.import();
  assert.equal(new Set(world.files(/\/sessions\//).map(dirname)).size, 2);
  assert.deepEqual((await purge(memory, "claude-talk")).along, ["claude-agent-one"]);
  elsewhere.subagent("two", "talk", "The zebra again");
  await memory.import();
  excludes(await everythingOn(world), "zebra");
});

scenario("a purge of several sessions names each subagent once", async (world) => {
  const memory = inProcess(world);
  const host = transcripts(world);
  host.session("talk", "Feed the zebra");
  host.subagent("one", "talk", "Look for the zebra");
  host.subagent("two", "talk", "Brush the zebra");
  await memory.import();
  const request = { id: "claude-agent-one", more: ["claude-talk"], purge: true };
  const { records } = await memory.call("forget", request);
  assert.deepEqual(records.map(({ along }) => along), [undefined, ["claude-agent-two"]]);
  excludes(await everythingOn(world), "zebra");
});

scenario("forks keep their own turns, and none of a purged session", async (world) => {
  const memory = inProcess(world);
  const host = transcripts(world);
  const stop = (id) =>
    memory.hook("stop", "claude", { session_id: id, transcript_path: host.path(id) });
  host.session("talk", "Feed the zebra", "The zebra is fed");
  await stop("talk");
  host.fork("early", "talk", "Count the minks", "Counted");
  await stop("early");
  await purge(memory, "claude-talk");
  host.fork("late", "talk", "Weigh the seal");
  host.fork("later", "early", "Wash the otter");
  for (const id of ["late", "later", "talk"]) await stop(id);
  excludes(await everythingOn(world), "zebra");
  Deno.removeSync(`${world.store}/state`, { recursive: true });
  await memory.import();
  assert.deepEqual(world.said().sort(), [
    "Count the minks",
    "Counted",
    "Wash the otter",
    "Weigh the seal",
  ]);
  excludes(await memory.text("brief") + await everythingOn(world), "zebra");
});

scenario(
  "import stores a parent's turns with the parent, whatever the two are named",
  async (world) => {
    const memory = inProcess(world);
    const host = transcripts(world);
    host.session("z-talk", "Feed the zebra", "The zebra is fed");
    await pause(CLOCK_TICK_MS);
    host.fork("a-fork", "z-talk", "Count the minks");
    await memory.import();
    await purge(memory, "claude-z-talk");
    assert.deepEqual(world.said(), ["Count the minks"]);
  },
);

scenario("a purge names the session that holds the turns which it opened with", async (world) => {
  const memory = inProcess(world);
  const host = transcripts(world);
  host.session("talk", "Feed the zebra", "The zebra is fed");
  await memory.import(host.fork("fork", "talk", "Count the minks"));
  await memory.import(host.fork("talk", "talk", "Brush the zebra"));
  const reply = await memory.text("forget", { id: "claude-talk", purge: true });
  assert.match(reply, /carryover forget claude-fork --purge/);
});

scenario(
  "a purge that arrives by sync takes the subagents that only this machine has",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [here, there] = [await teammate(world), await teammate(another())];
    const host = transcripts(world);
    await here.import(host.session("talk", "Feed the zebra", "Fed"));
    for (const machine of [here, there]) await machine.share(remote, { sessions: true });
    await here.import(host.subagent("one", "talk", "Look for the zebra"));
    await purge(there, "claude-talk");
    for (const machine of [there, here]) await machine.share(remote);
    await here.import(host.fork("fork", "talk", "Count the minks"));
    assert.deepEqual(world.said(), ["Count the minks"]);
    excludes(await everythingOn(world), "zebra");
  },
);

scenario("a prompt that a hook told before the transcript had it is stored once", async (world) => {
  const memory = inProcess(world);
  const transcript_path = `${world.root}/chat.jsonl`;
  const payload = { conversation_id: "chat", transcript_path, workspace_roots: [memory.cwd] };
  const said = (role, text) =>
    `${JSON.stringify({ role, message: { content: [{ type: "text", text }] } })}\n`;
  const turns = [["Feed the otter", "Fed"], ["yes", "Done once"], ["yes", "Done twice"]];
  for (const [prompt, answer] of turns) {
    await memory.hook("prompt", "cursor", { ...payload, prompt, generation_id: answer });
    write(transcript_path, said("user", prompt) + said("assistant", answer), { append: true });
    await memory.hook("stop", "cursor", payload);
  }
  assert.deepEqual(world.said(), turns.flat());
});
