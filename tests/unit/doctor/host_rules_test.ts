/** Each host's own rules for ignoring a file, or for switching hooks off. */
import assert from "node:assert/strict";
import { checkHosts } from "../../../src/doctor/hosts.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { exists } from "../../../src/system/files.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { readJson, scenario, write } from "../../support/world.ts";

const theirs = (handler) => [{ hooks: [{ type: "command", command: "true", ...handler }] }];
const ANTIGRAVITY = ".gemini/config/plugins/carryover/hooks.json";

/** The host, its file, what is changed there, and what doctor says. */
const FAULTS = [
  ["codex", ".codex/hooks.json", (file) => file.generatedBy = "x", /ignored.*key "generatedBy"/],
  [
    "codex",
    ".codex/hooks.json",
    (file) => file.hooks.Interrupt = theirs({ command: ["a"] }),
    /"command" must be text/,
  ],
  [
    "claude",
    ".claude/settings.json",
    (file) => file.cleanupPeriodDays = "30",
    /"cleanupPeriodDays" must be a number/,
  ],
  [
    "claude",
    ".claude/settings.json",
    (file) => file.permissions = { allow: "Bash" },
    /"permissions.allow" must be a list/,
  ],
  ["antigravity", ANTIGRAVITY, (file) => file.version = 1, /ignored.*"version" at its top/],
  [
    "antigravity",
    ANTIGRAVITY,
    (file) => file.lint = { PostToolUse: theirs({ timeout: 1.5 }) },
    /not a whole number/,
  ],
  [
    "openhands",
    ".openhands/hooks.json",
    (file) => file.hooks.PreCompact = theirs(),
    /unknown event "PreCompact"/,
  ],
  [
    "openhands",
    ".openhands/hooks.json",
    (file) => file.hooks.stop = theirs(),
    /name the same event/,
  ],
  [
    "droid",
    ".factory/settings.json",
    (file) => file.hooksDisabled = true,
    /switched off by hooksDisabled/,
  ],
  [
    "goose",
    ".config/goose/settings.json",
    (file) => file.disabledPlugins = ["carryover"],
    /disabledPlugins/,
  ],
  [
    "grok-cli",
    ".grok/user-settings.json",
    (file) => file.models = ["grok-3"],
    /reads none of our files/,
  ],
];

async function installed(world, host) {
  const env = environmentOn(world, "linux");
  await installIn(env, host);
  return async () =>
    (await checkHosts(await openContext(env)))
      .filter(({ id, status }) => status === "fail" && !id.endsWith(".replay"))
      .map(({ message }) => message).join("\n");
}

for (const [host, name, change, finding] of FAULTS) {
  scenario(`doctor says of ${host}: ${finding.source}`, async (world) => {
    const failures = await installed(world, host);
    assert.doesNotMatch(await failures(), /ignored|switched off|reads none/);
    const path = `${world.home}/${name}`;
    const file = exists(path) ? readJson(path) : {};
    change(file);
    write(path, JSON.stringify(file));
    assert.match(await failures(), finding);
  });
}

scenario("doctor names a grok-cli release that reads none of our files", async (world) => {
  const failures = await installed(world, "grok-cli");
  const folder = `${world.root}/node_modules/@vibe-kit/grok-cli`;
  write(`${folder}/package.json`, '{"name": "@vibe-kit/grok-cli", "version": "0.0.34"}');
  Deno.symlinkSync(write(`${folder}/dist/index.js`, "", { mode: 0o755 }), `${world.root}/bin/grok`);
  assert.match(await failures(), /release 0\.0\.34 reads none/);
});
