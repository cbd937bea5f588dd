/** Whose records a command saves: the person's, or those of the agent in whose shell it runs. */
import assert from "node:assert/strict";
import { ancestorsInTrace } from "../../../src/hosts/shared/caller/ancestors.ts";
import { findCallingAgent } from "../../../src/hosts/shared/caller/find.ts";
import { agentByVariables } from "../../../src/hosts/shared/caller/variables.ts";
import { shellWord } from "../../../src/system/quoting.ts";
import { inputOf } from "../../support/streams.ts";
import { includes, posixScenario, scenario, write } from "../../support/world.ts";

const SAVE = "remember --kind fact --title Seen --body Here";

/** The host's id, "agent" for an unknown host, or "person". */
const nameOf = (agent) => agent ? agent.id ?? "agent" : "person";

async function lastWriter(world) {
  const { origin, agent } = await world.json("get fact-seen");
  return agent ?? origin;
}

Deno.test("variables name the agent, and those of a profile or a person's terminal do not", () => {
  // Each row gives the caller without a terminal, and on a terminal.
  const rows = {
    "CLAUDECODE=1 CLAUDE_CODE_CHILD_SESSION=1": "claude claude",
    "CLAUDECODE=1 TERM_PROGRAM=vscode": "claude person",
    "OPENCODE=1 AGENT=1 OPENCODE_TERMINAL=1": "opencode person",
    "OPENCODE=1 AGENT=1 KILO=1": "kilo person",
    "GEMINI_CLI=1 QWEN_CODE=1": "qwen qwen",
    "CLAUDECODE=1 AGENT=amp AMP_CURRENT_THREAD_ID=T-1": "amp amp",
    "CLINE_ACTIVE=true": "cline cline",
    "AI_AGENT=github_copilot_vscode_agent": "vscode vscode",
    "AI_AGENT=openhands": "openhands openhands",
    "AI_AGENT=devin_3-1_agent": "devin person",
    "AI_AGENT=cursor-cli": "cursor person",
    "AGENT=goose": "goose person",
    "AI_AGENT=newcomer@2": "agent person",
    "AGENT=1": "agent person",
    "AGENT=build-07 AI_AGENT=0 CLAUDECODE=": "person person",
    "GROK_AGENT=reviewer OR_APP_NAME=Shop": "person person",
    "CODEX_HOME=/c KIMI_CODE_HOME=/k CLINE_DIR=/c FACTORY_API_KEY=k GOOSE_PROVIDER=p":
      "person person",
    "TERM_PROGRAM=kiro CURSOR_TRACE_ID=1 ZED_TERM=true WINDSURF_CASCADE_TERMINAL_KIND=user":
      "person person",
  };
  for (const [settings, expected] of Object.entries(rows)) {
    const variables = Object.fromEntries(settings.split(" ").map((pair) => pair.split("=")));
    const found = [false, true].map((isOnTerminal) =>
      agentByVariables({ variables }, isOnTerminal)
    );
    assert.equal(found.map(nameOf).join(" "), expected, settings);
  }
});

Deno.test("ancestors are read from either event of git's trace", () => {
  const windows = { event: "data_json", key: "windows/ancestry", value: ["pwsh.exe", "droid.EXE"] };
  const posix = { event: "cmd_ancestry", ancestry: ["bash", ".cline"] };
  const trace = (event) => `warning: text\n{"event":"start"}\n${JSON.stringify(event)}\n`;
  assert.deepEqual(ancestorsInTrace(trace(windows)), ["pwsh", "droid"]);
  assert.deepEqual(ancestorsInTrace(trace(posix)), ["bash", "cline"]);
  assert.deepEqual(ancestorsInTrace(trace({ event: "exit" })), []);
});

/** A shell whose process has this name. */
function shellNamed(world, name) {
  return write(`${world.root}/programs/${name}`, Deno.readFileSync("/bin/sh"), { mode: 0o755 });
}

/** A script that runs `script` below processes with these names, the outermost first. */
const below = (world, names, script) =>
  names.reduceRight(
    (inner, name) => `${shellNamed(world, name)} -c ${shellWord(`${inner}; exit $?`)}`,
    script,
  );

/** Git reports ancestors on other systems only in its newer versions. */
const linuxScenario = Deno.build.os === "linux" ? posixScenario : () => {};

linuxScenario("a host without a variable is known by its process", async (world) => {
  await world.repo();
  const run = (names, args, env) =>
    world.exec("sh", ["-c", below(world, names, `${shellWord(world.executable)} ${args}`)], {
      env,
    });
  const rows = [
    [["kimi-code", "bash"], {}, "kimi"],
    [["claude", "droid", "bash"], { CLAUDECODE: "1" }, "droid"],
    [["codex", "claude"], { CLAUDECODE: "1", CODEX_THREAD_ID: "t" }, "claude"],
    [["claude", "node"], { CLAUDECODE: "1", GEMINI_CLI: "1" }, "gemini"],
    [["kilo", "opencode"], { KILO: "1", OPENCODE: "1" }, "opencode"],
    [["claude", "node", "bash"], {}, "person"],
  ];
  for (const [names, env, expected] of rows) {
    assert.equal((await run(names, SAVE, env)).code, 0);
    assert.equal(await lastWriter(world), expected, names.join());
  }
  const id = await world.remember("trap", "Dump", "First", "--command", "db.sh", "--stop");
  includes((await run(["crush"], `edit ${id} --no-stop`)).err, "Only a person");
});

linuxScenario("a Node program is Continue only while it runs our MCP server", async (world) => {
  await world.repo();
  const save = `${shellWord(world.executable)} ${SAVE} >/dev/null`;
  const start = (name, script) => world.start(shellNamed(world, name), ["-c", `${script}; true`]);
  const host = start("node", `${shellWord(world.executable)} mcp`);
  const { send, next, close } = inputOf(host);
  const clientInfo = { name: "continue-cli-client", version: "1" };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  await send({ jsonrpc: "2.0", id: 1, method: "initialize", params });
  await next(({ id }) => id === 1);
  const writerBelow = async (name, script) => {
    await world.start(`${world.root}/programs/${name}`, ["-c", `${script}; true`]).status;
    return await lastWriter(world);
  };
  shellNamed(world, "bash");
  assert.equal(await writerBelow("node", save), "continue");
  assert.equal(await writerBelow("bash", save), "person");
  const otherNode = `${world.root}/programs/node -c ${shellWord(`${save}; true`)}`;
  assert.equal(await writerBelow("bash", otherNode), "person");
  await close();
  await host.status;
  assert.equal(await writerBelow("node", save), "person");
});

scenario("a command that a transcript shows as running is that agent's", async (world) => {
  const env = world.environment();
  const caller = async (args = ["remember"], isOnTerminal = false) =>
    nameOf(await findCallingAgent(env, isOnTerminal, args));
  const wire = `${world.home}/.kimi-code/sessions/wd_shop/session_1/agents/main/wire.jsonl`;
  const append = (record) =>
    write(wire, `${JSON.stringify({ ...record, time: Date.now() })}\n`, { append: true });
  const step = (event) => append({ type: "context.append_loop_event", event });
  const command = "cd api && carryover remember Seen";
  const call = (toolCallId) =>
    step({ type: "tool.call", toolCallId, name: "Bash", args: { command } });

  call("first");
  assert.equal(await caller(), "kimi");
  assert.deepEqual([await caller(["edit"]), await caller(undefined, true)], ["person", "person"]);
  step({ type: "tool.result", toolCallId: "first", result: { output: "Saved" } });
  assert.equal(await caller(), "person");

  // A host that is killed never writes the result.
  call("second");
  Deno.utimeSync(wire, 1000, 1000);
  assert.equal(await caller(), "person");
  append({ type: "turn.prompt", input: [{ type: "text", text: "Go on" }] });
  assert.equal(await caller(), "person");

  const toolCall = { function: { name: "Bash" } };
  const state = { toolCallId: "a", toolCall, parsedArgs: { command }, status: "calling" };
  const history = [{ message: { role: "assistant", content: "" }, toolCallStates: [state] }];
  write(`${world.home}/.continue/sessions/broken.json`, "{");
  write(`${world.home}/.continue/sessions/one.json`, JSON.stringify({ history }));
  assert.equal(await caller(), "continue");
});
