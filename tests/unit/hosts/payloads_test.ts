/** What is captured from the payloads of hosts whose transcripts lack it, or that keep none. */
import assert from "node:assert/strict";
import { findHost } from "../../../src/hosts/catalog.ts";
import { readHookInput } from "../../../src/hosts/dialects/input.ts";
import { isGatedAfterTool } from "../../../src/hosts/gated.ts";
import { inProcess, installIn } from "../../support/in_process.ts";
import { dashed, sample, samplesNamed } from "../../support/samples.ts";
import { includes, readJson, scenario, write } from "../../support/world.ts";

scenario(
  "a failed command is seen as failed in each recorded payload, with its output",
  (world) => {
    const recorded = samplesNamed(/^failed-command\.json$/);
    assert.ok(recorded.length >= 5);
    for (const { host, name } of recorded) {
      const payload = JSON.parse(sample(world, name));
      const { tool } = readHookInput(
        findHost(host).dialect,
        payload,
        "post-tool",
        world.environment(),
      );
      assert.deepEqual([tool.command, tool.result.ok, tool.result.output], [
        "ls no-such-walrus",
        false,
        "Exit code 2\nls: cannot access 'no-such-walrus': No such file or directory",
      ], host);
    }
  },
);

const ERROR = "error: refund is off by one";
const FAILURES = {
  hermes: { extra: { status: "error", result: JSON.stringify({ output: ERROR, exit_code: 2 }) } },
  openhands: { tool_response: { exit_code: 2, content: [{ type: "text", text: ERROR }] } },
  devin: { tool_response: { success: false, output: ERROR } },
  goose: { event: "PostToolUseFailure", error: ERROR },
  "grok-cli": { hook_event_name: "PostToolUseFailure", error: ERROR },
};

for (const [host, outcome] of Object.entries(FAILURES)) {
  scenario(
    `${host} is hooked after a tool, and its failed command reaches the brief`,
    async (world) => {
      const memory = inProcess(world);
      const call = { session_id: "s", tool_name: "terminal", tool_input: { command: "make test" } };
      const asked = { prompt: "Add refunds to the shop" };
      await memory.hook("prompt", host, {
        session_id: "s",
        ...asked,
        extra: { user_message: asked.prompt },
      });
      await memory.hook("post-tool", host, { ...call, ...outcome });
      includes(await memory.text("brief"), "Last failed command: make test", ERROR);
      const site = { env: memory.env, root: world.home, server: {}, isUsers: () => false };
      includes(JSON.stringify(findHost(host).artifacts(site)), `post-tool --host ${host}`);
    },
  );
}

scenario(
  "Hermes fails a tool by its status alone, and is briefed at every prompt",
  async (world) => {
    const memory = inProcess(world);
    for (const user_message of ["Add refunds to the shop", "Keep the totals in cents"]) {
      includes(
        await memory.hook("prompt", "hermes", { session_id: "s", extra: { user_message } }),
        "<carryover-brief>",
      );
    }
    const call = { tool_name: "terminal", tool_input: { command: "make test" } };
    await memory.hook("post-tool", "hermes", {
      session_id: "s",
      ...call,
      extra: { status: "error" },
    });
    includes(await memory.text("brief"), "Last failed command: make test");
  },
);

const cursorLine = (role, text) =>
  `${JSON.stringify({ role, message: { content: [{ type: "text", text }] } })}\n`;

for (
  const [layout, place] of [["nested", (slug) => `${slug}/agent-transcripts/c/c`], [
    "otherwise named",
    () => "other/agent-transcripts/c",
  ]]
) {
  scenario(
    `Cursor's first turn survives a crash, where its transcript is ${layout}`,
    async (world) => {
      const memory = inProcess(world);
      const payload = { conversation_id: "c", workspace_roots: [world.cwd], transcript_path: null };
      await memory.hook("session-start", "cursor", payload);
      write(
        `${world.home}/.cursor/projects/${place(dashed(world.cwd))}.jsonl`,
        cursorLine("user", "<user_query>Add refunds to the shop</user_query>"),
      );
      includes(await memory.hook("session-start", "claude", { session_id: "next" }), "Add refunds");
    },
  );
}

for (
  const [host, keys] of [["cursor", ["conversation_id", "workspace_roots", "prompt"]], [
    "antigravity",
    ["conversationId", "workspacePaths", "lastUserInput"],
  ]]
) {
  scenario(
    `${host} finds the project among several roots, and any ignored root stops capture`,
    async (world) => {
      const memory = inProcess(world);
      await memory.remember("trap", "Cents", "Totals are integers");
      const other = write(`${world.root}/work/notes/a`, "").slice(0, -2);
      const fire = (session, prompt) =>
        memory.hook("prompt", host, {
          [keys[0]]: session,
          [keys[1]]: [world.home, other, world.cwd],
          [keys[2]]: prompt,
        });
      includes(await fire("a", "Add refunds"), "Totals are integers");
      world.configure(`ignore: ["${other}"]\n`);
      includes(await fire("b", "Read my diary"), "Totals are integers");
      assert.deepEqual(world.said(), ["Add refunds"]);
    },
  );
}

scenario(
  "Antigravity is briefed again after a compaction, and not after its routine checkpoint",
  async (world) => {
    const memory = inProcess(world);
    const transcriptPath = `${world.root}/transcript.jsonl`;
    const after = (step_index, content) => {
      write(transcriptPath, `${JSON.stringify({ step_index, type: "CHECKPOINT", content })}\n`, {
        append: true,
      });
      memory.clock.now = Date.now() + step_index * 10_000;
      return memory.hook("prompt", "antigravity", {
        conversationId: "a",
        workspacePaths: [world.cwd],
        transcriptPath,
      });
    };
    await memory.hook("session-start", "antigravity", {
      conversationId: "a",
      workspacePaths: [world.cwd],
    });
    assert.equal(await after(1, "{{ CHECKPOINT 0 }}"), "{}");
    includes(await after(2, "{{ CHECKPOINT 1 }}"), "<carryover-brief>");
  },
);

scenario(
  "Junie's unnamed answer joins the session that awaits it, unless that is unclear",
  async (world) => {
    const [shop, blog] = [await world.repo("shop"), await world.repo("blog")];
    const ask = (session_id, project_path, prompt) =>
      world.hook("prompt", "junie", { session_id, project_path, prompt });
    const answer = (text) =>
      world.hook("stop", "junie", {
        cwd: undefined,
        stop_hook_active: false,
        last_assistant_message: text,
      });
    await ask("a", shop, "Add refunds");
    await ask("b", blog, "Add comments");
    await answer("Whose is this?");
    await answer("And this?");
    await ask("a", shop, "Go on");
    await answer("Refunds are in.");
    includes(await world.ok("brief", { cwd: shop }), "Last answer: Refunds are in.");
    assert.deepEqual(world.said().sort(), [
      "Add comments",
      "Add refunds",
      "Go on",
      "Refunds are in.",
    ]);
  },
);

scenario("OpenHands' variable moves the file of its servers", async (world) => {
  const { env } = inProcess(world, {
    variables: { OPENHANDS_PERSISTENCE_DIR: `${world.home}/oh`, PATH: `${world.root}/bin` },
  });
  write(`${world.root}/bin/carryover`, "", { mode: 0o755 });
  await installIn(env, "openhands");
  assert.ok(readJson(`${world.home}/oh/mcp.json`).mcpServers.carryover);
});

scenario(
  "Cursor's hooks give the failure and the answer that its transcript lacks",
  async (world) => {
    const memory = inProcess(world);
    const transcript_path = write(
      `${world.home}/.cursor/projects/p/agent-transcripts/c/c.jsonl`,
      cursorLine("user", "<user_query>Add refunds to the shop</user_query>") +
        cursorLine("assistant", "[REDACTED]"),
    );
    const base = { conversation_id: "c", workspace_roots: [world.cwd], transcript_path };
    await memory.hook("prompt", "cursor", { ...base, prompt: "Add refunds to the shop" });
    assert.ok(!isGatedAfterTool(findHost("cursor")));
    const input = { command: "make test" };
    await memory.hook("post-tool", "cursor", {
      ...base,
      hook_event_name: "postToolUseFailure",
      tool_name: "Shell",
      tool_use_id: "t",
      tool_input: input,
      error_message: ERROR,
      failure_type: "error",
    });
    const call = { type: "tool_use", name: "Shell", input };
    write(
      transcript_path,
      `${JSON.stringify({ role: "assistant", message: { content: [call] } })}\n`,
      {
        append: true,
      },
    );
    const text = "One test still fails.";
    await memory.hook("stop", "cursor", { ...base, hook_event_name: "afterAgentResponse", text });
    write(transcript_path, cursorLine("assistant", `${text}\n\n[REDACTED]`), { append: true });
    await memory.hook("stop", "cursor", { ...base, hook_event_name: "stop" });
    includes(
      await memory.text("brief"),
      "Last failed command: make test",
      ERROR,
      `Agent: ${text}`,
    );
    assert.deepEqual(world.said(), ["Add refunds to the shop", ERROR, text]);
    assert.equal(world.entries().filter(({ command }) => command).length, 1);
  },
);
