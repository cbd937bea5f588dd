/** What is captured from the payloads of hosts whose transcripts lack it, or that keep none. */
import assert from "node:assert/strict";
import { findHost } from "../../../src/hosts/catalog.ts";
import { readHookInput } from "../../../src/hosts/shared/hooks/input.ts";
import { isPrefilteredAfterTool } from "../../../src/events/prefilter/hosts.ts";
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
      assert.deepEqual([tool.command, tool.result.outcome, tool.result.output], [
        "ls no-such-walrus",
        "failed",
        "Exit code 2\nls: cannot access 'no-such-walrus': No such file or directory",
      ], host);
    }
  },
);

const ERROR = "error: refund is off by one";
const copilotSays = (text) => ({
  tool_result: { result_type: "success", text_result_for_llm: text },
});
const hermesSays = (result) => ({ extra: { result: JSON.stringify(result) } });
/** A host, the outcome, the payload's result, and further arguments of the call. */
const ENDINGS = [
  ["claude", "passed", { tool_response: { stdout: "Exit code 1", interrupted: false } }],
  ["claude", "unknown", { tool_response: { returnCodeInterpretation: "No matches found" } }],
  ["claude", "unknown", { tool_response: { stdout: "", backgroundTaskId: "b1" } }],
  ["claude", "unknown", { error: "Exit code 143\nCommand timed out after 2m 0s" }],
  ["copilot", "passed", copilotSays("<shellId: 0 completed with exit code 0>")],
  ["copilot", "unknown", copilotSays("<command started in background with shellId: 1>")],
  [
    "copilot",
    "unknown",
    copilotSays("Exit code: 0\n<command with shellId: 1 is still running after 30 seconds.>"),
  ],
  ["codex", "unknown", { tool_response: "12 passed" }],
  ["cursor", "passed", { tool_output: '{"exitCode":0,"stdout":""}' }],
  ["cursor", "unknown", { tool_output: '{"exitCode":0,"stdout":""}' }, { block_until_ms: 0 }],
  ["cursor", "unknown", { tool_output: "12 passed" }],
  ["cursor", "unknown", { hook_event_name: "postToolUseFailure", failure_type: "timeout" }],
  ["devin", "passed", { tool_response: { success: true, output: "12 passed\nExit code: 0" } }],
  ["devin", "unknown", { tool_response: { success: true, output: "" } }],
  ["goose", "passed", { event: "PostToolUse" }],
  ["grok-cli", "passed", { tool_response: { success: true } }],
  ["grok-cli", "unknown", { tool_response: { success: true } }, { background: true }],
  ["hermes", "passed", hermesSays({ output: "", exit_code: 0, error: null })],
  ["hermes", "unknown", hermesSays({ output: "Background process started", exit_code: 0 })],
  ["hermes", "unknown", hermesSays({ output: "[Command timed out after 180s]", exit_code: 124 })],
  ["openhands", "passed", { tool_response: { exit_code: 0 } }],
  ["openhands", "unknown", { tool_response: { exit_code: -1 } }],
  ["pi", "passed", { tool_response: { output: "", is_error: false } }],
  ["pi", "unknown", {
    tool_response: { output: "Command timed out after 1 seconds", is_error: true },
  }],
  ["qwen", "passed", { tool_response: { llmContent: "Exit Code: 0" } }],
  ["qwen", "unknown", { tool_response: { llmContent: "" } }, { is_background: true }],
  ["qwen", "unknown", {
    tool_response: { llmContent: "Command timed out after 500ms before it could complete." },
  }],
];

scenario("a payload's command passes only where the host shows that it ended well", (world) => {
  for (const [host, outcome, result, more] of ENDINGS) {
    const payload = {
      tool_name: "shell",
      tool_input: { command: "make test", ...more },
      ...result,
    };
    const { dialect } = findHost(host);
    const { tool } = readHookInput(dialect, payload, "post-tool", world.environment());
    assert.equal(tool.result.outcome, outcome, `${host} ${JSON.stringify(payload)}`);
  }
});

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
      const site = { env: memory.env, root: world.home, server: {}, hasUserContent: () => false };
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
    assert.ok(!isPrefilteredAfterTool(findHost("cursor")));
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
