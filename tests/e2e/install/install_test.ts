import assert from "node:assert/strict";
import { HOSTS } from "../../../src/hosts/catalog.ts";
import {
  excludes,
  includes,
  occurrences,
  posixScenario,
  read,
  readJson,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

const whole = (world) => snapshot(world.root, ["home/.carryover"]);
const statusOf = ({ results }, end) => results.find(({ path }) => path.endsWith(end)).status;

for (const scope of ["global", "local"]) {
  scenario(
    `all hosts install in the ${scope} scope, pass doctor, and leave without trace`,
    async (world) => {
      await world.repo();
      const before = whole(world);
      const report = await world.install("all", scope);
      assert.deepEqual([report.status, report.hosts.length], ["applied", HOSTS.length]);
      for (const { id } of HOSTS) assert.ok(report.results.some(({ host }) => host === id), id);
      for (const row of report.results) {
        assert.ok(row.status === "installed" || (row.status === "skipped" && row.reason), row.path);
      }
      excludes(JSON.stringify(snapshot(world.cwd)), world.root, world.executable);
      const installed = snapshot(world.root);
      await world.install("all", scope);
      assert.deepEqual(snapshot(world.root), installed);
      assert.deepEqual(
        (await world.json("hosts")).hosts.filter(({ detected }) => detected),
        [],
      );
      const { checks } = JSON.parse((await world.run("doctor --json")).out);
      assert.deepEqual(checks.filter(({ status }) => status === "fail").map(({ id }) => id), [
        `codex.${scope}.gate`,
        ...scope === "global" ? ["openclaw.global.gate"] : [],
      ]);
      await world.uninstall("all", scope);
      assert.deepEqual(whole(world), before);
    },
  );
}

scenario("a preview writes nothing at all, and shows diffs", async (world) => {
  await world.repo();
  const before = snapshot(world.root);
  includes(
    await world.ok("install --host all --scope local"),
    `+++ ${world.cwd}/.mcp.json`,
    '+  "mcpServers"',
    "nothing was written",
  );
  assert.equal(
    (await world.json("install --host claude --scope global --apply --yes --dry-run")).status,
    "preview",
  );
  await world.ok("install");
  assert.deepEqual(snapshot(world.root), before);
});

scenario("off a terminal, a write needs --yes, --scope and --host", async (world) => {
  for (
    const [flags, missing] of [["--host claude --scope global", "--yes"], [
      "--host claude --yes",
      "--scope",
    ], ["--scope global --confirm", "--host"]]
  ) {
    for (const command of ["install --apply", "install-skills", "uninstall"]) {
      const { code, err } = await world.run(`${command} ${flags}`);
      assert.equal(code, 2);
      includes(err, `Missing ${missing}:`);
    }
  }
  const { code, err } = await world.run("install --host curser");
  assert.equal(code, 2);
  includes(err, 'Did you mean "cursor"', "claude, claude-sdk");
  assert.deepEqual(snapshot(world.home), {});
});

scenario(
  "the conflict policies: skip leaves, update refuses a stranger, force backs up and removal restores",
  async (world) => {
    const rule = write(`${world.home}/.claude/rules/carryover.md`, "my own rule\n");
    const install = async (policy) =>
      JSON.parse(
        (await world.run(
          `install --host claude --scope global --apply --yes --json --conflictPolicy ${policy}`,
        )).out,
      );
    assert.equal(statusOf(await install("skip"), "rules/carryover.md"), "skipped");
    assert.equal(statusOf(await install("update"), "rules/carryover.md"), "refused");
    assert.equal(read(rule), "my own rule\n");
    assert.equal(statusOf(await install("force"), "rules/carryover.md"), "installed");
    assert.deepEqual(world.files(/carryover\.md\.\d{8}T/, "state/backups").map(read), [
      "my own rule\n",
    ]);
    write(rule, read(rule).replace("Call", "Outdated"));
    assert.equal(statusOf(await install("skip"), "rules/carryover.md"), "skipped");
    assert.equal(statusOf(await install("update"), "rules/carryover.md"), "installed");
    await world.uninstall("claude");
    assert.equal(read(rule), "my own rule\n");
  },
);

posixScenario(
  "a destination that overlaps the vault is refused, under force too",
  async (world) => {
    await world.remember("fact", "Precious", "x", "--global");
    Deno.mkdirSync(`${world.home}/.agents`);
    Deno.symlinkSync(`${world.store}/vault`, `${world.home}/.agents/skills`);
    const before = snapshot(`${world.store}/vault`);
    const { code, out } = await world.run(
      "install-skills --host codex --scope global --yes --force",
    );
    assert.equal(code, 1);
    includes(out, "overlaps the vault");
    assert.deepEqual(snapshot(`${world.store}/vault`), before);
  },
);

scenario(
  "a shared file has one block until its last host goes, with or without receipts",
  async (world) => {
    const repo = await world.repo();
    const before = snapshot(repo);
    for (const keepReceipts of [true, false]) {
      await world.install("codex,zed,claude", "local");
      assert.equal(occurrences(read(`${repo}/AGENTS.md`), "carryover:start"), 1);
      if (!keepReceipts) Deno.removeSync(`${world.store}/state`, { recursive: true });
      await world.uninstall("codex,claude", "local");
      includes(read(`${repo}/AGENTS.md`), "carryover:start");
      await world.uninstall("zed", "local");
      assert.deepEqual(snapshot(repo), before);
    }
  },
);

scenario("no file is created that would hide one of the user's", async (world) => {
  const repo = await world.repo();
  write(`${repo}/CLAUDE.md`, "Mine\n");
  write(`${repo}/.factory/settings.json`, "{}\n");
  write(`${world.home}/.openhands/hooks.json`, "{}\n");
  const { results } = await world.install("all", "local");
  const files = Object.keys(snapshot(repo));
  for (
    const name of [
      "AGENTS.md",
      ".cursorrules",
      "WARP.md",
      ".factory/hooks.json",
      ".openhands/hooks.json",
    ]
  ) assert.ok(!files.includes(name), name);
  assert.equal(occurrences(read(`${repo}/CLAUDE.md`), "carryover:start"), 1);
  includes(
    results.find(({ host, channel }) => host === "codex" && channel === "rules").reason,
    "would hide",
  );
});

scenario(
  "hosts' own variables move their files, and a custom home is passed to servers",
  async (world) => {
    const env = {
      CLAUDE_CONFIG_DIR: `${world.root}/c`,
      CODEX_HOME: `${world.root}/x`,
      XDG_CONFIG_HOME: `${world.root}/g`,
      CARRYOVER_HOME: `${world.root}/m`,
    };
    await world.ok("install --host claude-code,gpt,opencode --scope global --apply --yes", { env });
    assert.deepEqual(readJson(`${world.root}/c/.claude.json`).mcpServers.carryover.env, {
      CARRYOVER_HOME: env.CARRYOVER_HOME,
    });
    for (
      const file of ["c/settings.json", "x/hooks.json", "g/opencode/plugins/carryover.js"]
    ) includes(read(`${world.root}/${file}`), env.CARRYOVER_HOME);
    assert.deepEqual([...Deno.readDirSync(world.home)].map(({ name }) => name), [".agents"]);
  },
);

scenario("--no-hooks, install-hooks and --skill each do their part alone", async (world) => {
  await world.install("claude", "global", "--no-hooks", "--skill", "carryover-memory");
  const files = () =>
    Object.keys(snapshot(world.home, [".carryover"])).filter((name) => !name.endsWith("/")).sort();
  const withoutHooks = [
    ".agents/skills/carryover-memory/SKILL.md",
    ".claude.json",
    ".claude/rules/carryover.md",
    ".claude/skills/carryover-memory/SKILL.md",
  ];
  assert.deepEqual(files(), withoutHooks);
  includes(
    read(`${world.home}/${withoutHooks[0]}`),
    "name: carryover-memory\n",
    "\nversion: ",
    "managedBy: carryover\n",
    "- `install_skills`",
  );
  assert.match(
    read(`${world.home}/${withoutHooks[2]}`),
    /^Call the carryover `brief` tool .* unless/,
  );
  includes(await world.ok("doctor"), "not installed (rules and skills only)");
  await world.ok("install-hooks --host claude --scope global --apply --yes");
  assert.deepEqual(files(), [...withoutHooks, ".claude/settings.json"].sort());
  await world.ok("install-hooks --host claude --scope global --apply --yes --remove");
  assert.deepEqual(files(), withoutHooks);
});

scenario(
  "the user is told of Codex's approval and switch, and neither is touched",
  async (world) => {
    const config = write(`${world.home}/.codex/config.toml`, "features.hooks = false\n");
    const out = await world.ok("install --host codex --scope global --apply --yes");
    includes(
      out,
      "Hooks need review",
      "features.hooks = false",
      "Hooks capture your prompts",
      "carryover import",
    );
    includes(read(config), "features.hooks = false");
    excludes(read(config), "trusted_hash");
    includes(
      read(`${world.home}/.codex/memories/extensions/carryover/instructions.md`),
      "<oai-mem-citation>",
      "## Sandbox",
    );
  },
);

scenario("Aider's brief file lies outside the repository and follows the memory", async (world) => {
  await world.repo();
  await world.install("aider", "local");
  const path = /- (.*\.md)/.exec(read(`${world.cwd}/.aider.conf.yml`))[1].replace("~", world.home);
  const id = await world.remember("trap", "Fresh", "for aider");
  await world.remember("preference", "Wide", "for everyone", "--global");
  includes(read(path), "for aider", "for everyone");
  await world.ok(["forget", id, "--purge"]);
  excludes(read(path), "for aider");
  assert.equal(await world.git(world.cwd, "status", "--porcelain"), "?? .aider.conf.yml");
});

/** Every command line in the hook files below a folder. */
function hookCommands(folder) {
  const texts = Object.entries(snapshot(folder, [".carryover"])).filter(([name]) =>
    name.endsWith(".json")
  ).map(([name]) => read(`${folder}/${name}`));
  return [
    ...new Set(
      texts.flatMap((text) => text.match(/"[^\n]*carryover-hook[^\n]*"/g) ?? []).map((line) =>
        JSON.parse(`{${line}}`).command
      ),
    ),
  ];
}

posixScenario(
  "registered commands work from an awkward home, and do nothing where carryover is absent",
  async (world, another) => {
    const cwd = await world.repo(`it's "a" $HOME é`);
    await world.remember("trap", "Reached", "through the bridge");
    const teammate = another();
    for (const [scope, folder] of [["global", world.home], ["local", cwd]]) {
      await world.install("all", scope);
      const commands = hookCommands(folder).filter((command) =>
        / session-start --host (?:claude|codex|kiro|grok) /.test(command)
      );
      assert.equal(commands.length, 4);
      for (const command of commands) {
        const input = JSON.stringify({ cwd });
        const { code, out } = await world.exec("sh", ["-c", command], { input });
        assert.deepEqual(
          [code, out.includes("through the bridge")],
          [0, !command.includes("grok")],
          command,
        );
        if (scope === "local") {
          assert.deepEqual(await teammate.exec("sh", ["-c", command], { input }), {
            code: 0,
            out: "",
            err: "",
          });
        }
      }
    }
  },
  { homeName: `o'neil "x" $PATH é` },
);

posixScenario(
  "a package manager's upgrade changes no registered command, and hooks keep working",
  async (world) => {
    const cwd = await world.repo();
    const layouts = [["brew/Cellar/carryover/VERSION/bin/carryover", "brew/bin/carryover", ""], [
      "scoop/apps/carryover/VERSION/carryover",
      "scoop/apps/carryover/current",
      "/carryover",
    ]];
    const original = world.executable;
    for (const [versioned, link, suffix] of layouts) {
      const release = (version) => {
        const path = write(
          `${world.root}/${versioned.replace("VERSION", version)}`,
          Deno.readFileSync(original),
          { mode: 0o755 },
        );
        Deno.removeSync(write(`${world.root}/${link}.new`, ""));
        Deno.symlinkSync(path.slice(0, path.length - suffix.length), `${world.root}/${link}.new`);
        Deno.renameSync(`${world.root}/${link}.new`, `${world.root}/${link}`);
        return world.executable = path;
      };
      const old = release("1.0");
      await world.install("claude,codex");
      const before = snapshot(world.home, [".carryover/state"]);
      assert.equal(
        readJson(`${world.home}/.claude.json`).mcpServers.carryover.command,
        `${world.root}/${link}${suffix}`,
      );
      release("1.1");
      Deno.removeSync(old);
      const [command] = hookCommands(world.home).filter((line) => line.includes("session-start"));
      includes(
        (await world.exec("sh", ["-c", command], { input: JSON.stringify({ cwd }) })).out,
        "Project shop",
      );
      await world.install("claude");
      assert.deepEqual(snapshot(world.home, [".carryover/state"]), before);
    }
  },
);

posixScenario(
  "when the executable moves, only the server's path and the bridge change",
  async (world) => {
    await world.install("claude");
    const hooks = read(`${world.home}/.claude/settings.json`);
    world.executable = write(`${world.root}/moved/carryover`, Deno.readFileSync(world.executable), {
      mode: 0o755,
    });
    const { results } = await world.install("claude");
    assert.deepEqual(
      results.filter(({ status }) => status === "installed").map(({ path }) => path),
      [`${world.store}/bin/carryover-hook`, `${world.home}/.claude.json`],
    );
    assert.deepEqual(readJson(`${world.home}/.claude.json`).mcpServers, {
      carryover: { type: "stdio", command: world.executable, args: ["mcp"] },
    });
    assert.equal(read(`${world.home}/.claude/settings.json`), hooks);
  },
);

scenario(
  "Codex's remember is approved, unless the user has chosen how our tools are approved",
  async (world) => {
    const path = `${world.home}/.codex/config.toml`;
    await world.install("codex");
    includes(read(path), 'approval_mode = "approve"');
    write(
      path,
      '[mcp_servers.carryover]\ncommand = "carryover"\nargs = ["mcp"]\ndefault_tools_approval_mode = "prompt"\n',
    );
    await world.install("codex");
    excludes(read(path), '"approve"');
  },
);
