/** What the installers and doctor print never holds a key from the user's files. */
import assert from "node:assert/strict";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

/** No pattern of the redactor knows this value, or the names that it stands under. */
const KEY = "plumwalrus";

/** Title, host, path and content. */
const CONFIGS = [
  [
    "a neighbour's env block",
    "claude",
    ".claude.json",
    `{\n  "mcpServers": {\n    "db": {\n      "env": { "ACME": "${KEY}" }\n    }\n  }\n}\n`,
  ],
  [
    "a last line that gains a comma",
    "claude",
    ".claude/settings.json",
    `{\n  "acme": "${KEY}"\n}\n`,
  ],
  [
    "a minified file",
    "claude",
    ".claude.json",
    `{"mcpServers":{"db":{"type":"http","headers":{"X-Acme":"${KEY}"}}},"z":"${KEY}"}`,
  ],
  ["a TOML table", "codex", ".codex/config.toml", `[mcp_servers.db.env]\nACME = "${KEY}"`],
  [
    "an inline TOML table",
    "codex",
    ".codex/config.toml",
    `mcp_servers = { db = { args = ["${KEY}"] } } # ${KEY}\n`,
  ],
  [
    "YAML",
    "continue",
    ".continue/config.yaml",
    `mcpServers:\n  - name: db\n    env:\n      ACME: ${KEY}`,
  ],
  ["a YAML list on one line", "continue", ".continue/config.yaml", `mcpServers: [{a: ${KEY}}]\n`],
  ["Markdown", "codex", ".codex/AGENTS.md", `Log in with ${KEY}`],
  ["a file that is replaced whole", "claude", ".claude/rules/carryover.md", `Use ${KEY} here\n`],
];

for (const [title, host, name, content] of CONFIGS) {
  scenario(`no report of an install or a removal shows a key in ${title}`, async (world) => {
    const path = write(`${world.home}/${name}`, content);
    const env = environmentOn(world, "linux");
    for (const remove of [false, true]) {
      for (const apply of [false, true]) {
        const report = await installIn(env, host, { remove, apply, policy: "force" });
        excludes(JSON.stringify(report), KEY);
        const { diff } = report.results.find((row) => row.path === path);
        assert.match(diff, remove ? /^-(?!--).*carryover/m : /^\+(?!\+\+).*carryover/m);
      }
    }
    assert.equal(read(path), content);
  });
}

scenario("a preview shows all of carryover's own text, for every host", async (world) => {
  await world.repo();
  const env = environmentOn(world, "linux");
  for (const scope of ["global", "local"]) {
    const { results } = await installIn(env, "all", { scope, apply: false });
    await installIn(env, "all", { scope });
    for (const { path, diff } of results.filter(({ diff }) => diff)) {
      const added = diff.split("\n").slice(3).map((line) => line.slice(1)).join("\n");
      assert.equal(added, read(path));
    }
  }
});

scenario("a key that the user added to carryover's own entry or file is hidden", async (world) => {
  await world.install("claude");
  const [servers, rule] = [".claude.json", ".claude/rules/carryover.md"]
    .map((name) => `${world.home}/${name}`);
  write(servers, read(servers).replace('"type"', `"env": {"ACME": "${KEY}"},\n"type"`));
  write(rule, `${read(rule)}The key is ${KEY}\n`);
  for (const command of ["install", "install-hooks", "uninstall"]) {
    for (const format of ["", " --json"]) {
      excludes(await world.ok(`${command} --host claude --scope global --dry-run${format}`), KEY);
    }
  }
  includes(
    await world.ok("uninstall --host claude --scope global --dry-run"),
    '-    "carryover": {',
    "… stands for your own text",
  );
});

/** Host, path, and content that its parser would quote. */
const BROKEN = [
  ["continue", ".continue/config.yaml", `name: a\nacme: |${KEY}\n`],
  ["continue", ".continue/config.yaml", `name: a\nacme: *${KEY}\n`],
  ["continue", ".continue/config.yaml", `name: a\nacme: !a!${KEY} b\n`],
  ["codex", ".codex/config.toml", `name = "a"\nacme = ${KEY}\n`],
  ["claude", ".claude.json", `{\n"acme": ${KEY}}`],
];

scenario("a parse error gives the line's number and not its text", async (world) => {
  const env = environmentOn(world, "linux");
  for (const [host, name, content] of BROKEN) {
    const path = write(`${world.home}/${name}`, content);
    const report = await installIn(env, host, { apply: false });
    excludes(JSON.stringify(report), KEY);
    includes(report.results.find((row) => row.path === path).reason, "at line 2");
  }
});

scenario("doctor quotes no key, and neither does a parser's warning", async (world) => {
  const path = write(`${world.home}/.continue/config.yaml`, "name: mine\n");
  await world.install("continue");
  const installed = read(path);
  world.configure(`mode: https://app:${KEY}@example.com\n`);
  for (const [value, finding] of [[`*${KEY}`, "not valid YAML"], [`{{${KEY}}}`, "Invalid mode"]]) {
    write(path, `acme: ${value}\n${installed}`);
    for (const command of ["doctor", "doctor --fix --json"]) {
      const { out, err } = await world.run(command);
      includes(out, finding);
      excludes(out + err, KEY);
    }
  }
});
