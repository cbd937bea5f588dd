/** A `--stop` trap, through the installed hook command and so through the bridge's gate. */
import assert from "node:assert/strict";
import { installedStopHook } from "../../support/stops.ts";
import { excludes, includes, pause, posixScenario, read, write } from "../../support/world.ts";

async function withStops(world, ...patterns) {
  await world.repo();
  await world.install("claude");
  const flags = patterns.flatMap((pattern) => ["--command", pattern]);
  await world.remember("trap", "Dump first", "It drops a table", ...flags, "--stop");
  return installedStopHook(world);
}

/** Fires a harmless command until the bridge answers it without the executable. */
async function closeGate(world, refusal) {
  for (let tries = 0; tries < 5; tries++) {
    await pause(25);
    const before = world.journal().length;
    assert.equal(await refusal("ls"), undefined);
    if (world.journal().length === before) return;
  }
  assert.fail("the gate stays open");
}

posixScenario(
  "a stop holds in any shell, by any path, and with a redacted secret",
  async (world) => {
    const secret = "hunter2Xk93mQp7Lw";
    const patterns = ["pnpm db:migrate", "/opt/infrastructure/bin/wipe", `mysql -p${secret} shop`];
    const refusal = await withStops(world, ...patterns);
    await closeGate(world, refusal);
    const lines = [
      "bash -l -c 'pnpm db:migrate'",
      "sudo -u app bash -euo pipefail -c 'cd api && /usr/local/bin/pnpm db:migrate'",
      "ssh prod sh <<EOF\npnpm db:migrate\nEOF",
      "wipe --all",
      `mysql -p${secret} shop`,
    ];
    for (const line of lines) includes(await refusal(line) ?? line, "has not run", "Dump first");
    assert.equal(await refusal("sudo sh -c 'echo pnpm db:migrate'"), undefined);
    excludes(world.stored(), secret);
  },
);

posixScenario("a trap that is edited in place counts at the next command", async (world) => {
  const refusal = await withStops(world, "pnpm db:migrate");
  await world.remember("trap", "Plain", "No command yet");
  const [stop, plain] = world.files(/records\/trap\/.*\.md$/);
  const edit = async (path, from, to) => {
    await closeGate(world, refusal);
    write(path, read(path).replace(from, to));
  };
  await edit(stop, "pnpm db:migrate", "make reseed");
  includes(await refusal("make reseed") ?? "", "Dump first");
  assert.equal(await refusal("pnpm db:migrate"), undefined);

  // An unrelated command comes first, and renews the gate's words.
  await edit(plain, "origin:", "commands: [terraform destroy]\nstop: yes\norigin:");
  await closeGate(world, refusal);
  includes(await refusal("terraform destroy") ?? "", "No command yet");

  // Windows has no gate to notice the edit.
  await edit(plain, "destroy", "taint");
  const call = { session_id: "s", tool_name: "Bash", tool_input: { command: "terraform taint a" } };
  includes(await world.hook("pre-tool", "claude", call), '"deny"');

  // After any shell command, the edit counts for reminders about files too.
  await edit(plain, "paths: []", "paths: [README.md]");
  await refusal("ls");
  const bridge = `${world.store}/bin/carryover-hook`;
  const input = JSON.stringify({
    cwd: world.cwd,
    tool_name: "Edit",
    tool_input: { file_path: "README.md" },
  });
  includes((await world.exec(bridge, ["pre-tool", "--host", "claude"], { input })).out, "Plain");
});

posixScenario("the words that another version left are renewed by a new session", async (world) => {
  const refusal = await withStops(world, "/opt/infrastructure/bin/wipe");
  // These are the files as 0.2.0 wrote them for this trap, and they are newer than the executable.
  write(`${world.store}/state/cache/_triggers/valid`, "");
  write(`${world.store}/state/cache/_triggers/pre-tool.txt`, "infrastructure\n");
  await world.hook("session-start", "claude", { session_id: "new" });
  includes(await refusal("wipe") ?? "", "Dump first");
});
