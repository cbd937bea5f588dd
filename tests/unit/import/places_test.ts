/** Where each host keeps its history, and what tells the folder of a transcript that names none. */
import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { inProcess } from "../../support/in_process.ts";
import { dashed, layHistory, sample, samplesNamed, spokenIn } from "../../support/samples.ts";
import { read, scenario, write } from "../../support/world.ts";

const lay = (world, host, form = ".story") =>
  layHistory(world, { host, name: `${host}/expect-history${form}.json` });

/** The host, its variable, the usual folder, the folder that it adds below the value, and a file to name. */
const MOVED = [
  ["claude", "CLAUDE_CONFIG_DIR", ".claude"],
  ["cline", "CLINE_DIR", ".cline"],
  ["cline", "CLINE_DATA_DIR", ".cline/data"],
  ["codex", "CODEX_HOME", ".codex"],
  ["continue", "CONTINUE_GLOBAL_DIR", ".continue"],
  ["copilot", "COPILOT_HOME", ".copilot"],
  ["gemini", "GEMINI_CLI_HOME", ".gemini", "/.gemini"],
  ["grok", "GROK_HOME", ".grok"],
  ["kilo", "XDG_DATA_HOME", ".local/share"],
  ["kiro", "KIRO_HOME", ".kiro"],
  ["opencode", "OPENCODE_DB", ".local/share/opencode", "", "/opencode.db"],
  ["qwen", "QWEN_RUNTIME_DIR", ".qwen"],
];

for (const [host, variable, usual, below = "", file = ""] of MOVED) {
  scenario(`${variable} moves the history of ${host}`, async (world) => {
    const moved = `${world.root}/moved`;
    const memory = inProcess(world, { variables: { [variable]: moved + file } });
    const { said } = lay(world, host);
    if (below) Deno.mkdirSync(moved);
    Deno.renameSync(`${world.home}/${usual}`, moved + below);
    await memory.import();
    assert.deepEqual(spokenIn(world.entries()), said);
  });
}

scenario("every host's history is found through a linked folder", async (world) => {
  const memory = inProcess(world);
  const stories = samplesNamed(/^expect-history\.story\.json$/);
  for (const [index, story] of stories.entries()) {
    const folder = layHistory(world, story).path.replace(/\/[^/]+$/, "");
    Deno.renameSync(folder, `${world.root}/${index}`);
    Deno.symlinkSync(`${world.root}/${index}`, folder, { type: "junction" });
  }
  const { hosts } = await memory.import();
  assert.deepEqual(
    hosts.filter(({ read }) => read > 0).map(({ host }) => host).sort(),
    stories.map(({ host }) => host),
  );
});

scenario("an archived rollout that exists plain and compressed is one session", async (world) => {
  const memory = inProcess(world);
  const { path, said } = lay(world, "codex");
  const archived = `${world.home}/.codex/archived_sessions/${path.split("/").at(-1)}`;
  write(`${archived}.zst`, zstdCompressSync(read(path)));
  Deno.renameSync(path, archived);
  assert.deepEqual((await memory.import()).errors, []);
  assert.deepEqual(spokenIn(world.entries()), said);
  Deno.removeSync(archived);
  assert.equal((await memory.import()).entries, 0);
});

scenario(
  "a transcript that is named is taken for its own host's, wherever it lies",
  async (world) => {
    const memory = inProcess(world);
    const logs = { pi: "session.jsonl", droid: "transcript.jsonl", kimi: "wire.jsonl" };
    for (const [host, name] of Object.entries(logs)) {
      const path = write(
        `${world.root}/loose/${host.length}.jsonl`,
        sample(world, `${host}/${name}`),
      );
      const { hosts } = await memory.import(path);
      assert.deepEqual(hosts.map(({ host, read }) => [host, read]), [[host, 1]]);
    }
  },
);

const ANTIGRAVITY = ".gemini/antigravity-cli";
const asked = {
  step_index: 0,
  type: "USER_INPUT",
  source: "USER_EXPLICIT",
  content: "<USER_REQUEST>Add refunds</USER_REQUEST>",
};
const ran = (Cwd) => ({
  step_index: 1,
  type: "PLANNER_RESPONSE",
  tool_calls: [{ name: "run_command", args: { CommandLine: "make", Cwd: JSON.stringify(Cwd) } }],
});
const steps = (...records) => ({
  [`${ANTIGRAVITY}/brain/a/.system_generated/logs/transcript.jsonl`]: records,
});
const chat = (slug) => ({
  [`.cursor/projects/${slug}/agent-transcripts/c/c.jsonl`]: [
    { role: "user", message: { content: [{ type: "text", text: "Add refunds" }] } },
  ],
});

/** The records of each file, for a session that ran in `folder`. */
const EVIDENCE = {
  "Antigravity's log of prompts": (workspace) => ({
    ...steps(asked),
    [`${ANTIGRAVITY}/history.jsonl`]: [{ conversationId: "a", workspace }],
  }),
  "Antigravity's log of a first prompt, which has no id": (workspace) => ({
    ...steps(asked),
    [`${ANTIGRAVITY}/history.jsonl`]: [{ display: "Add refunds", workspace }],
  }),
  "Antigravity's last conversations": (folder) => ({
    ...steps(asked),
    [`${ANTIGRAVITY}/cache/last_conversations.json`]: [{ [folder]: "a" }],
  }),
  "the folder of Antigravity's command": (folder) => steps(asked, ran(folder)),
  "Cursor's trusted workspace": (workspacePath) => ({
    ...chat("cut-short-1f2e"),
    ".cursor/projects/cut-short-1f2e/.workspace-trusted": [{ workspacePath }],
  }),
  "Cursor's slug, with one dash for several": (folder) => chat(dashed(folder).replace(/-+/g, "-")),
};

for (const [evidence, filesFor] of Object.entries(EVIDENCE)) {
  scenario(`${evidence} files a session, and ignore holds for it`, async (world) => {
    const [blog, shop] = [await world.repo("blog"), await world.repo("my - shop")];
    for (const [name, records] of Object.entries(filesFor(shop))) {
      write(`${world.home}/${name}`, records.map((one) => `${JSON.stringify(one)}\n`).join(""));
    }
    const memory = inProcess(world, { cwd: blog });
    world.configure(`ignore: ["${shop}"]\n`);
    assert.equal((await memory.import()).hosts[0].ignored, 1);
    assert.deepEqual(world.entries(), []);
    world.configure("");
    await memory.import();
    assert.equal(world.entries()[0].worktree, shop);
  });
}
