/** Config files as people have them: only our bytes are added, and removal gives every byte back. */
import assert from "node:assert/strict";
import { parseConfig } from "../../../src/install/formats/config_editor.ts";
import {
  excludes,
  includes,
  PLATFORM,
  posixScenario,
  read,
  scenario,
  slowScenario,
  snapshot,
  write,
} from "../../support/world.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const THEIR_HOOK = '{ "hooks": [{ "type": "command", "command": "./mine.sh" }] }';

const onWindows = (path, elsewhere) => PLATFORM === "windows" ? `AppData/${path}` : elsewhere;

/** Name, host, scope, path and content. */
const CASES = [
  [
    "own hooks on one line",
    "claude",
    "local",
    ".claude/settings.json",
    `{\n  "hooks": {\n    "SessionStart": [${THEIR_HOOK}],\n    "PreCompact": []\n  }\n}\n`,
  ],
  [
    "a BOM, CRLF and wide spacing",
    "claude",
    "global",
    ".claude/settings.json",
    crlf('\uFEFF{\n    "env":  {\n                "NAME":  "caf\\u00e9"\n            }\n}\n'),
  ],
  [
    "one line, no final newline",
    "claude",
    "local",
    ".mcp.json",
    '{"mcpServers":{"db":{"command":"db","env":{"URL":"${DB_URL}"}}}}',
  ],
  ["notes without a final newline", "claude", "local", "CLAUDE.md", "# Notes  \n\nBe brief.  "],
  [
    "markers inside a fence",
    "codex",
    "local",
    "AGENTS.md",
    "Example:\n\n```\n<!-- carryover:start -->\n```\n",
  ],
  [
    "another tool's block, CRLF",
    "codex",
    "local",
    "AGENTS.md",
    crlf("# 規則\n<!-- other:start -->\nx\n<!-- other:end -->\n\n\n"),
  ],
  [
    "aligned keys and comments",
    "codex",
    "global",
    ".codex/config.toml",
    "model   = 'x'  # why\n\n[mcp_servers.docs]\ncommand = 'd'\nwait = 20.0\n\n# [mcp_servers.old]\n",
  ],
  [
    "dotted keys, CRLF",
    "codex",
    "global",
    ".codex/config.toml",
    crlf("mcp_servers.docs.command = 'C:\\d.exe'\n\n[tui]\nbell = true"),
  ],
  [
    "an inline table of servers",
    "codex",
    "global",
    ".codex/config.toml",
    'mcp_servers = { docs = { command = "d" } }\n',
  ],
  [
    "tabs and a group of theirs",
    "codex",
    "local",
    ".codex/hooks.json",
    `{\n\t"hooks": {\n\t\t"SessionStart": [\n\t\t\t${THEIR_HOOK}\n\t\t]\n\t}\n}\n`,
  ],
  [
    "four spaces",
    "cursor",
    "local",
    ".cursor/hooks.json",
    '{\n    "version": 1,\n    "hooks": {\n        "stop": [{ "command": "a" }, { "command": "b" }]\n    }\n}\n',
  ],
  ["no bytes at all", "cursor", "local", ".cursor/mcp.json", ""],
  [
    "comments only",
    "zed",
    "global",
    onWindows("Roaming/Zed/settings.json", ".config/zed/settings.json"),
    "// Nothing yet",
  ],
  [
    "a comment after the last server",
    "gemini",
    "local",
    ".gemini/settings.json",
    '{\n  "mcpServers": {\n    "m": { "url": "https://a//b" } /* c */ // last\n  }\n}\n',
  ],
  [
    "trailing commas",
    "opencode",
    "local",
    "opencode.jsonc",
    '{\n  "a": ["x/*/y",],\n  "mcp": {\n    "s": { "enabled": false, },\n  },\n}\n',
  ],
  [
    "comments around the root",
    "zed",
    "local",
    ".zed/settings.json",
    '// Head\n{\n  "size": 14.0,\n  // "vim": true,\n}\n',
  ],
  [
    "inputs, tabs and CRLF",
    "vscode",
    "local",
    ".vscode/mcp.json",
    crlf('{\n\t"inputs": [],\n\t"servers": {}\n}\n'),
  ],
  [
    "a single value",
    "aider",
    "local",
    ".aider.conf.yml",
    "read: STYLE.md   # one\nauto-commits: no\n",
  ],
  ["an unindented list", "aider", "local", ".aider.conf.yml", "read:\n- A.md\n# end\n"],
  [
    "a key after extensions",
    "goose",
    "global",
    onWindows("Roaming/Block/goose/config/config.yaml", ".config/goose/config.yaml"),
    "extensions:\n  dev:\n    args:\n    - a   # b\n\n# Mode\nGOOSE_MODE: 0300\n",
  ],
  [
    "empty keys",
    "hermes",
    "global",
    onWindows("Local/hermes/config.yaml", ".hermes/config.yaml"),
    "hooks: {}\nmcp_servers:\nmodel: x",
  ],
  [
    "a list of servers",
    "continue",
    "global",
    ".continue/config.yaml",
    "name: mine\nmcpServers:\n  - name: a\n    command: a\nmodels: []\n",
  ],
];

const formatOf = (path) =>
  /\.(toml)$/.exec(path)?.[1] ??
    (/\.ya?ml$/.test(path) ? "yaml" : /\.jsonc?$/.test(path) && "jsonc");

function isSubsequence(part, whole) {
  let at = 0;
  for (const character of whole) if (part.startsWith(character, at)) at += character.length;
  return at === part.length;
}

async function lay(world, scope, name, content, options) {
  await world.repo();
  return write(`${scope === "local" ? world.cwd : world.home}/${name}`, content, options);
}

const whole = (world) => snapshot(world.root, ["home/.carryover"]);

for (const [title, host, scope, name, content] of CASES) {
  slowScenario(`${host}: ${title}`, async (world) => {
    const path = await lay(world, scope, name, content);
    const text = () =>
      new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
    const before = whole(world);
    await world.install(host, scope);
    includes(text().replace(content, ""), "carryover");
    assert.ok(isSubsequence(content, text()), text());
    if (content.includes("\r\n")) assert.doesNotMatch(text(), /[^\r]\n/);
    if (title.startsWith("one line")) excludes(text(), "\n");
    const installed = snapshot(world.root);
    assert.ok(
      (await world.install(host, scope)).results.every(({ status }) =>
        /unchanged|skipped/.test(status)
      ),
    );
    assert.deepEqual(snapshot(world.root), installed);
    await world.uninstall(host, scope);
    assert.deepEqual(whole(world), before);

    // With a later edit of the user's, our entries are spliced out instead of the backup put back.
    await world.install(host, scope);
    const edited = (old) =>
      old.replace(
        /^\uFEFF?/,
        `$&${{ toml: "# mine", yaml: "# mine", jsonc: "// mine" }[formatOf(name)] ?? "Mine"}\n`,
      );
    write(path, edited(text()));
    await world.uninstall(host, scope);
    if (/^[^{]*$/.test(content) && formatOf(name) === "jsonc") {
      assert.deepEqual(parseConfig(text(), "jsonc"), {});
    } else assert.equal(text(), edited(content));
  });
}

const REFUSED = [
  ["a missing comma", "claude", ".claude/settings.json", '{\n  "a": 1\n  "b": 2\n}', "line 3"],
  ["the wrong type", "claude", ".claude/settings.json", '{"hooks": []}', "not a map"],
  ["a list for a root", "claude", ".mcp.json", "[]", "top level"],
  ["a duplicate key", "claude", ".mcp.json", '{"mcpServers": {}, "mcpServers": {}}', "twice"],
  [
    "not UTF-8",
    "claude",
    ".mcp.json",
    new Uint8Array([0x7b, 0x22, 0xe9, 0x22, 0x3a, 0x31, 0x7d]),
    "UTF-8",
  ],
  ["broken TOML", "codex", ".codex/config.toml", "a = \n", "line 1"],
  ["an unpaired marker", "codex", "AGENTS.md", "x\n<!-- carryover:start -->\nmine\n", "line 2"],
  [
    "a list shared through an alias",
    "aider",
    ".aider.conf.yml",
    "read: &a [x]\nfile: *a\n",
    "something else",
  ],
];

for (const [title, host, name, content, reason] of REFUSED) {
  scenario(`${title} is refused by name, and other hosts are still installed`, async (world) => {
    const path = await lay(world, "local", name, content);
    const before = Deno.readFileSync(path);
    const { code, out } = await world.run(
      `install --host ${host},kiro --scope local --apply --yes --force --json`,
    );
    const { status, results } = JSON.parse(out);
    assert.deepEqual([code, status, Deno.readFileSync(path)], [1, "partial", before]);
    const [row, ...others] = results.filter(({ status }) => status === "refused");
    assert.deepEqual([row.path, others], [path, []]);
    includes(row.reason, reason);
    includes(read(`${world.cwd}/.kiro/settings/mcp.json`), "carryover");
  });
}

posixScenario(
  "a chain of links stays, a mode is kept, and the backup is private",
  async (world) => {
    const target = await lay(world, "global", "dotfiles/settings.json", '{"a": 1}\n', {
      mode: 0o600,
    });
    Deno.mkdirSync(`${world.home}/.claude`);
    Deno.symlinkSync("settings.json", `${world.home}/dotfiles/link.json`);
    Deno.symlinkSync("../dotfiles/link.json", `${world.home}/.claude/settings.json`);
    const before = whole(world);
    await world.install("claude");
    includes(read(target), "carryover-hook");
    assert.ok(Deno.lstatSync(`${world.home}/.claude/settings.json`).isSymlink);
    const modes = [target, ...world.files(/./, "state/backups"), world.store].map((path) =>
      Deno.statSync(path).mode & 0o777
    );
    assert.deepEqual(modes, [0o600, 0o600, 0o700]);
    await world.uninstall("claude");
    assert.deepEqual(whole(world), before);
  },
);

posixScenario("a read-only file is refused, with the snippet to add by hand", async (world) => {
  const path = await lay(world, "global", ".claude/settings.json", "{}\n", { mode: 0o444 });
  const { code, out } = await world.run("install --host claude --scope global --apply --yes");
  assert.deepEqual([code, read(path)], [1, "{}\n"]);
  includes(out, "read-only", "To add by hand", '"SessionStart"');
});

scenario(
  "after a host rewrites its file, our entries are known, the user's additions stay and copies go",
  async (world) => {
    await world.repo();
    await world.install("claude,codex");
    const [settings, servers, toml] = [
      ".claude/settings.json",
      ".claude.json",
      ".codex/config.toml",
    ].map((name) => `${world.home}/${name}`);
    const data = JSON.parse(read(settings));
    const lookalike = {
      type: "command",
      command: "echo carryover-hook stop >> ~/my-carryover-hook.log",
    };
    data.hooks.Stop[0].hooks.push(lookalike);
    data.hooks.Stop[0].hooks[0].statusMessage = "saving";
    data.hooks.Stop.push({
      hooks: [{ type: "command", command: "/old/place/carryover hook stop" }],
    });
    write(settings, JSON.stringify(data));
    write(
      servers,
      read(servers).replace('"type"', '"env": {"DEBUG": "1"}, "type"').replace(
        world.executable,
        "/old/carryover",
      ),
    );
    write(
      toml,
      `${
        read(toml).replace(world.executable, "/old/carryover")
      }\n[mcp_servers.carryover.env]\nDEBUG = "1"\n\n[tui]\nbell = true\n`,
    );
    await world.install("claude,codex");
    assert.equal(JSON.parse(read(settings)).hooks.Stop.flatMap(({ hooks }) => hooks).length, 2);
    includes(read(settings), '"statusMessage":"saving"');
    for (const path of [servers, toml]) includes(read(path), "DEBUG", world.executable);
    await world.uninstall("claude,codex");
    assert.deepEqual(JSON.parse(read(settings)), { hooks: { Stop: [{ hooks: [lookalike] }] } });
    assert.equal(read(toml).trim(), "[tui]\nbell = true");
  },
);
