import assert from "node:assert/strict";
import { wordsOfGlob } from "../../../src/events/prefilter/words.ts";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import { exists, removeTree } from "../../../src/system/files.ts";
import {
  backdate,
  edit,
  gated,
  gatePowerShell,
  gateProperty,
  gateShortcuts,
  gateTimeLimit,
  hintGateProperty,
} from "../../support/prefilter.ts";
import { steps, storyOf } from "../../support/story.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, pause, posixScenario, read, write } from "../../support/world.ts";
import { READERS } from "../../support/readers.ts";

gateProperty("sh", ["/bin/sh"], 60);
hintGateProperty("sh", ["/bin/sh"], 15);
gateShortcuts("sh", ["/bin/sh"]);
gatePowerShell("sh", ["/bin/sh"]);
gateTimeLimit("sh", ["/bin/sh"]);

Deno.test("a glob's word is its most telling literal text", () => {
  const words = {
    "src/cart.ts": ["/src/cart.ts"],
    "./db/migrations/**": ["/db/migrations/"],
    "src/**/*.sql": [".sql"],
    "packages/api/**/*.ts": ["/packages/api/"],
    "*.{sql,prisma}": [".sql", ".prisma", "{sql,prisma}"],
    "文档/**": ["/文档/"],
    "**": ["/"],
  };
  for (const [glob, expected] of Object.entries(words)) {
    assert.deepEqual(wordsOfGlob(glob), expected);
  }
});

posixScenario("the gate opens whenever its triggers may be out of date", async (world) => {
  const { memory, setTrap, refresh, starts, traps, stub, bridge } = await gated(world);
  const call = edit(memory.cwd, "docs/a.md", { new_string: 'say "}" \\ é' });
  setTrap({ paths: ["src/**"] });
  const changes = {
    "a trap is added by hand": () => write(`${traps}/new.md`, "---\ntitle: New\n---\n"),
    "the folder is restored with an older time": () => Deno.utimeSync(traps, 1000, 1000),
    "or with a later one that has passed": () => backdate(traps),
    "the first global trap comes": () => {
      write(`${world.store}/vault/global/records/trap/a.md`, "---\ntitle: Global\n---\n");
      backdate(`${world.store}/vault/global/records/trap`);
    },
    "a command notices an edit in place": async () => {
      write(`${traps}/only.md`, read(`${traps}/only.md`).replace("src", "lib"));
      await memory.call("list");
    },
    "a subfolder is made": () => write(`${traps}/db/deep.md`, "---\ntitle: Deep\n---\n"),
    "the bridge is replaced": () => write(bridge, read(bridge)),
    "the settings change": () => world.configure("budget: 5000\n"),
    "the executable is replaced": () => write(stub, read(stub)),
    "the cache is deleted": () => removeTree(`${world.store}/state/cache`),
  };
  for (const [name, change] of Object.entries(changes)) {
    await pause(25);
    await refresh();
    assert.equal(await starts(call), false, `before ${name}`);
    await change();
    assert.equal(await starts(call), true, name);
  }
  const shell = { ...call, tool_name: "Bash", tool_input: { command: "ls", path: "docs" } };
  for (const file of ["only.md", "db/deep.md"]) {
    await pause(25);
    await refresh();
    assert.equal(await starts(shell), false, `before ${file} is edited in place`);
    write(`${traps}/${file}`, read(`${traps}/${file}`));
    assert.equal(await starts(shell), true, file);
  }
}, { homeName: "it's a [home]" });

posixScenario("the gate passes on whatever it cannot judge", async (world) => {
  const { memory, setTrap, refresh, starts } = await gated(world);
  setTrap({ paths: ["src/**"] });
  await refresh();
  const call = JSON.stringify(edit(memory.cwd, "docs/a.md", { new_string: "}}" }));
  assert.equal(await starts(call), false);
  const large = JSON.stringify(edit(memory.cwd, "docs/a.md", { new_string: "é".repeat(90_000) }));
  for (const payload of ["", "text", call.slice(0, -1), call.slice(0, -3), large]) {
    assert.equal(await starts(payload), true, payload.slice(-20));
  }
  assert.equal(await starts(call, { event: "stop" }), true);
});

posixScenario("after a tool, a host that needs the hook gets it", async (world) => {
  const { memory, refresh, starts } = await gated(world);
  const { payload } = claudeSession(world).user("Go");
  const call = { ...edit(memory.cwd, "a.md"), ...payload };
  const after = (sent, more) => starts(sent, { event: "post-tool", ...more });
  await refresh();
  assert.equal(await after(call), false);
  assert.equal(await after({ ...call, transcript_path: `${world.root}/none` }), true);
  assert.equal(await after(call, { env: { GROK_HOOK_EVENT: "post_tool_use" } }), true);
  const needy = HOSTS.filter(({ id, dialect }) =>
    dialect && (!READERS[id] || dialect.lateBriefEvents?.includes("post-tool"))
  );
  assert.ok(needy.length > 3);
  for (const { id } of needy) assert.equal(await after(call, { host: id }), true, id);
});

posixScenario(
  "an installed bridge keeps its triggers current, with the pipe open",
  async (world) => {
    const cwd = await world.repo();
    await world.install("claude");
    await world.remember("trap", "Carts", "Prices are in cents", "--path", "src/**");
    const fire = async (path) => {
      const bridge = `${world.store}/bin/carryover-hook`;
      const child = world.start(bridge, ["pre-tool", "--host", "claude"]);
      await child.stdin.getWriter().write(
        new TextEncoder().encode(JSON.stringify(edit(cwd, path))),
      );
      return await new Response(child.stdout).text();
    };
    assert.equal(await fire("docs/a.md"), "");
    assert.ok(exists(`${world.store}/state/journal/claude.gated`));
    assert.deepEqual(world.journal(), []);

    // Doctor knows of no other hook since this session began.
    write(`${world.home}/.claude/projects/shop/s.jsonl`, "");
    const { checks } = JSON.parse((await world.run("doctor --json")).out);
    assert.equal(checks.find(({ id }) => id === "claude.delivery").status, "ok");

    const [file] = world.files(/trap\/.*\.md$/);
    write(file.replace(/[^/]*$/, "docs.md"), "---\ntitle: Generated\npaths: [docs/**]\n---\n");
    includes(await fire("docs/a.md"), "Generated");
    assert.equal(await fire("lib/a.ts"), "");
    includes(await fire("src/a.ts"), "Prices are in cents");
    assert.equal(world.journal().length, 2);
  },
);

posixScenario("the gate opens for the new name of a trap's file", async (world) => {
  const cwd = await world.repo();
  const { memory, setTrap, refresh, starts } = await gated(world);
  setTrap({ paths: ["README.md"] });
  await world.git(cwd, "mv", "README.md", "GUIDE.txt");
  await refresh();
  assert.equal(await starts(edit(cwd, "GUIDE.txt")), false);
  await memory.call("brief");
  assert.equal(await starts(edit(cwd, "GUIDE.txt")), true);
  await refresh();
  assert.deepEqual([await starts(edit(cwd, "GUIDE.txt")), await starts(edit(cwd, "x.c"))], [
    true,
    false,
  ]);
});

posixScenario(
  "the gate opens for a program and its error once they have a repair",
  async (world) => {
    await world.repo();
    const { memory, refresh, starts } = await gated(world);
    const failed = {
      cwd: memory.cwd,
      transcript_path: write(`${world.root}/live.jsonl`, ""),
      tool_name: "Bash",
      tool_input: { command: "cargo build" },
      error: "Exit code 101\nerror: no crates",
    };
    const story = await storyOf(world, memory);
    const { fail, run } = steps;
    const repaired = [
      "Build it",
      fail("cargo build", "error: no crates"),
      run("cargo vendor"),
      run("cargo build"),
    ];
    const after = (sent) => starts(sent, { event: "post-tool" });
    await story.session(repaired);
    await pause(25);
    await refresh();
    assert.equal(await after(failed), false);
    await story.session(repaired);
    assert.equal(await after(failed), true);
    await refresh();
    assert.equal(await after(failed), true);
    assert.equal(await after({ ...failed, tool_input: { command: "ls" } }), false);
    const other = { ...failed, error: "Exit code 101\nerror: linker is gone" };
    assert.equal(await after(other), false);

    // A second error of the same program, which the same step mends.
    for (let times = 0; times < 2; times++) {
      await claudeSession(world).user("Link it").tool("Bash", failed.tool_input, other.error, true)
        .tool("Bash", { command: "cargo vendor" }).tool("Bash", failed.tool_input).fire("stop");
    }
    assert.equal(await after(other), true);
    await refresh();
    const passed = { ...failed, error: undefined };
    assert.deepEqual([await after(other), await after(passed)], [true, false]);
  },
);

posixScenario("with lessons off, a captured command leaves the gate shut", async (world) => {
  await world.repo();
  const { memory, refresh, starts } = await gated(world);
  await memory.call("lessons");
  world.configure("lessons: false\n");
  await pause(25);
  await refresh();
  await claudeSession(world).user("Test it").tool("Bash", { command: "make test" }).fire("stop");
  assert.equal(await starts(edit(memory.cwd, "a.c")), false);
  world.configure("");
  includes(await world.ok("brief"), "- test: `make test`");
});
