/** What `deno task test:tools` provides. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { VERSION } from "../../src/system/version.ts";
import { program, scenario } from "./world.ts";

export const RELEASE = Deno.env.get("CARRYOVER_TEST_RELEASE");
export const ARCHIVE = `carryover-${VERSION}-linux-x64-compat.tar.gz`;
export const NODE = Deno.env.get("CARRYOVER_TEST_NODE");
export const OLD_GIT = Deno.env.get("CARRYOVER_TEST_OLD_GIT");
export const NEW_GIT = Deno.env.get("CARRYOVER_TEST_NEW_GIT");
export const JJ = Deno.env.get("CARRYOVER_TEST_JJ");
export const PRE_COMMITS = {
  "Debian's": "/usr/bin/pre-commit",
  "the newest": Deno.env.get("CARRYOVER_TEST_PRE_COMMIT"),
};

/** The path of a program. A missing one fails the test: nothing is skipped. */
export function tool(name) {
  assert.ok(program(name), `${name} is not on PATH`);
  return program(name);
}

/** Runs a program that has to succeed, and gives its output. */
export async function must(world, command, args, options) {
  const { code, out, err } = await world.exec(command, args, options);
  assert.equal(code, 0, `${command} ${args.join(" ")}: ${err}${out}`);
  return out;
}

export const withNode = (world) => ({ PATH: `${dirname(NODE)}:${world.env.PATH}` });

export function pwsh(world, args, options = {}) {
  const env = { ...PWSH_ENV, ...options.env };
  return world.exec(tool("pwsh"), ["-NoProfile", "-NonInteractive", ...args], { ...options, env });
}

/** conda's PowerShell finds its runtime through variables that activation would set. */
export const PWSH_ENV = {
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
  DOTNET_ROOT: `${dirname(dirname(program("pwsh") ?? ""))}/lib/dotnet`,
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};

/** A scenario for the launcher, and one for the executable in the compat archive. */
export function onBothBuilds(name, body) {
  scenario(`launcher: ${name}`, body);
  scenario(`compat: ${name}`, async (world) => {
    await must(world, "tar", ["-xzf", `${RELEASE}/${ARCHIVE}`, "-C", world.root, "carryover"]);
    world.executable = `${world.root}/carryover`;
    await body(world);
  });
}
