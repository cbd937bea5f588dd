import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { stdioClient } from "../../support/mcp.ts";
import { inputOf } from "../../support/streams.ts";
import { claudeSession } from "../../support/transcripts.ts";
import {
  excludes,
  includes,
  occurrences,
  read,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

const TOOLS =
  "brief search get remember log forget handoff why recap promote gc status install_skills".split(
    " ",
  );
const TRAP = { kind: "trap", title: "Cents", body: "no floats" };
const rootsOf = (...folders) => () => ({
  roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href })),
});

for (const modern of [false, true]) {
  const handshake = modern ? "server/discover" : "initialize";

  scenario(`all the tools work after ${handshake}`, async (world) => {
    await world.repo();
    const { client, call } = await stdioClient(world, { modern, name: "codex-mcp-client" });
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map(({ name }) => name), TOOLS);
    assert.ok(JSON.stringify(tools).length < 8000, `${JSON.stringify(tools).length} bytes`);
    assert.doesNotMatch(
      JSON.stringify(tools),
      /\$schema|\$ref|anyOf|oneOf|"(?:global|purge|force|allProjects)":/,
    );
    assert.equal(occurrences(JSON.stringify(tools), "Let a preference reach teammates"), 1);
    const hinted = (hint) =>
      tools.filter(({ annotations }) => annotations[hint] !== false).map(({ name }) => name).join(
        " ",
      );
    assert.deepEqual(
      ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"].map(hinted),
      [
        "brief search get why recap status",
        "remember forget gc install_skills",
        "brief search get forget why recap gc status install_skills",
        "",
      ],
    );
    assert.ok(client.getInstructions().length <= 240);
    const steps = [
      [
        "remember",
        { ...TRAP, paths: "src/**", severity: null, added_by_client: 1 },
        "Saved trap-cents",
      ],
      ["search", { query: "floats" }, "no **floats**"],
      ["get", { id: "trap-cents" }, "by agent codex"],
      [
        "handoff",
        { next: ["round last"], failed: "doubles", questions: ["tax?"] },
        "Open questions: tax?",
      ],
      ["brief", {}, "Next steps: round last"],
      ["log", { message: "deployed" }, "Logged"],
      ["promote", { id: "trap-cents", dest: "docs/cents.md" }, "Wrote trap-cents"],
      ["why", { target: "README.md:1" }, "No stored session"],
      ["recap", { since: "monday" }, "since"],
      ["status", {}, "1 trap"],
      ["gc", {}, "Removed 0 scratch records"],
      ["install_skills", {
        scope: "local",
        hosts: ["codex"],
        conflictPolicy: "update",
        confirm: true,
      }, "installed"],
      ["forget", { id: "trap-cents" }, "Archived trap-cents"],
    ];
    for (const [tool, args, expected] of steps) {
      const { text, isError, structuredContent } = await call(tool, args);
      assert.deepEqual([isError, structuredContent], [false, undefined], text);
      includes(text, expected);
    }
    includes(read(`${world.cwd}/.agents/skills/carryover-memory/SKILL.md`), "managedBy");
    includes((await client.getPrompt({ name: "brief" })).messages[0].content.text, "Project shop");
    await client.close();
  });

  scenario(
    `the project is the argument, then the roots, then the folder, after ${handshake}`,
    async (world) => {
      const [, rooted, named] = [
        await world.repo("folder"),
        await world.repo("rooted"),
        await world.repo("named"),
      ];
      const { call } = await stdioClient(world, { modern, roots: rootsOf(rooted) });
      includes(
        (await call("status", { project: named })).text,
        "Project named",
        "by the project argument",
      );
      includes((await call("status")).text, "Project rooted", "by the client's roots");
      const bare = await stdioClient(world, { modern, roots: rootsOf() });
      includes((await bare.call("status")).text, "Project folder", "by the working directory");
    },
  );
}

scenario("a tool that claims to be idempotent changes nothing the second time", async (world) => {
  const repo = await world.repo();
  const { call } = await stdioClient(world);
  await call("remember", TRAP);
  const skills = { scope: "local", hosts: ["codex"], conflictPolicy: "update", confirm: true };
  const state = () => [snapshot(`${world.store}/vault`), snapshot(repo)];
  for (const step of [["forget", { id: "trap-cents" }], ["gc", {}], ["install_skills", skills]]) {
    assert.ok(!(await call(...step)).isError);
    const once = state();
    assert.ok(!(await call(...step)).isError);
    assert.deepEqual(state(), once, step[0]);
  }
});

scenario("a prompt that fails is an error, and the brief is still due", async (world) => {
  await world.repo();
  await world.remember("trap", "Stored", "mind the gap");
  const { client, call } = await stdioClient(world);
  const prompt = (args) => client.getPrompt({ name: "brief", arguments: args });
  await assert.rejects(prompt({ project: "no-such-project" }), {
    code: -32602,
    message: /no-such/,
  });
  await assert.rejects(prompt({ query: "x".repeat(5000) }), {
    code: -32602,
    message: /query is over/,
  });
  assert.ok((await call("brief", { budget: "lots" })).isError);
  includes((await call("status")).text, "mind the gap");
  write(`${world.store}/vault/format`, "999\n");
  await assert.rejects(prompt({}), { code: -32603, message: /NEWER_FORMAT/ });
});

scenario("roots that never answer give way to the working directory", async (world) => {
  await world.repo();
  const { call } = await stdioClient(world, { roots: () => new Promise(() => {}) });
  includes((await call("status")).text, "Project shop", "by the working directory");
});

scenario(
  "the first result opens with the brief, unless a hook gave it to that session",
  async (world) => {
    await world.repo();
    await world.remember("trap", "Stored", "mind the gap");
    await claudeSession(world, "briefed").fire("session-start");
    for (const [session, copies] of [["briefed", 0], ["unknown", 1], [undefined, 1]]) {
      const { call } = await stdioClient(world, {
        name: "claude-code",
        env: session && { CLAUDE_CODE_SESSION_ID: session },
      });
      const { text } = await call("status");
      assert.deepEqual([occurrences(text, "mind the gap"), text.startsWith("<carryover-brief>")], [
        copies,
        copies === 1,
      ]);
      excludes((await call("status")).text, "mind the gap", "Bound to");
    }
    assert.equal(
      occurrences((await (await stdioClient(world)).call("brief")).text, "mind the gap"),
      1,
    );
    const crush = await stdioClient(world, { name: "crush" });
    includes(crush.client.getInstructions(), "mind the gap");
    excludes((await crush.call("status")).text, "mind the gap");
    await world.hook("session-start", "droid", { session_id: "d" });
    const droid = await stdioClient(world, { name: "factory-cli" });
    const _meta = { assemblySessionId: "d" };
    excludes((await droid.call("status", {}, { _meta })).text, "mind the gap");
  },
);

scenario(
  "where the project is unclear, the choices are listed and nothing is written",
  async (world) => {
    const [first, second] = [await world.repo("one"), await world.repo("two")];
    const places = [{ cwd: `${world.root}/work` }, { roots: rootsOf(first, second) }, {
      cwd: world.home,
    }, { name: "@cline/core" }];
    for (const [index, options] of places.entries()) {
      const { text, isError } = await (await stdioClient(world, options)).call("remember", TRAP);
      assert.ok(isError);
      includes(text, "project argument", ...index < 2 ? [first, second] : []);
    }
    assert.deepEqual(world.files(/./), []);
  },
);

scenario(
  "bad arguments name the field, and an agent cannot reach beyond its project",
  async (world) => {
    const repo = await world.repo();
    await world.remember("preference", "Tabs", "mine", "--global");
    const { call } = await stdioClient(world);
    await call("remember", { ...TRAP, global: true });
    await call("forget", { id: "trap-cents", purge: true });
    assert.equal((await world.json("get trap-cents")).status, "archived");
    const before = snapshot(repo);
    const refusals = [
      ["remember", { ...TRAP, kind: "rumour" }, "kind must be one of"],
      ["remember", { kind: "trap", body: "x" }, "title is required"],
      ["search", { query: "x", limit: "many" }, "limit must be of type"],
      ["search", { query: "x".repeat(5000) }, "query is over the limit"],
      ["forget", { id: "global-preference-tabs" }, "global record"],
      ["remember", { ...TRAP, supersedes: "preference-tabs" }, "global record"],
      ["install_skills", {
        scope: "local",
        hosts: ["codex"],
        conflictPolicy: "update",
        confirm: false,
      }, "confirm"],
      ["install_skills", { scope: "local", hosts: ["codex"], confirm: true }, "conflictPolicy"],
      ...[
        ["AGENTS.md", "rules"],
        ["sub/claude.local.md", "rules"],
        [".github/x.md", "dot-"],
        ["run.sh", "Markdown"],
        ["README.md", "exists"],
        ["../x.md", "outside"],
      ]
        .map(([dest, why]) => ["promote", { id: "trap-cents", dest, force: true }, why]),
    ];
    for (const [tool, args, expected] of refusals) {
      const { text, isError } = await call(tool, args);
      assert.ok(isError, text);
      includes(text, expected);
    }
    assert.deepEqual(snapshot(repo), before);
  },
);

scenario(
  "the server survives garbage, answers what is under way, and exits with its host",
  async (world) => {
    await world.repo();
    const child = world.start(world.executable, ["mcp"]);
    const { send, next, close } = inputOf(child);
    await send("garbage");
    assert.equal((await next()).error.code, -32700);
    await send("17");
    assert.equal((await next()).error.code, -32600);
    const request = (id, method, params) => send({ jsonrpc: "2.0", id, method, params });
    await request(1, "initialize", {
      protocolVersion: "2024-11-05",
      capabilities: {},
      clientInfo: { name: "old", version: "1" },
    });
    await request(undefined, "notifications/initialized");
    await request(2, "ping");
    await request(3, "tools/call", { name: "remember", arguments: TRAP });
    await close();
    assert.equal((await next()).result.protocolVersion, "2024-11-05");
    assert.deepEqual(await next(), { jsonrpc: "2.0", id: 2, result: {} });
    includes((await next()).result.content[0].text, "Saved trap-cents");
    assert.equal((await child.status).code, 0);
  },
);
