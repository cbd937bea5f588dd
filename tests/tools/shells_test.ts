import assert from "node:assert/strict";
import { bridgeScenarios } from "../support/bridge.ts";
import {
  gatePowerShell,
  gateProperty,
  gateShortcuts,
  gateTimeLimit,
  hintGateProperty,
} from "../support/prefilter.ts";
import { must, pwsh, tool } from "../support/tools.ts";
import { includes, scenario, write } from "../support/world.ts";

for (const [name, ...args] of [["dash"], ["bash"], ["busybox", "sh"], ["zsh", "--emulate", "sh"]]) {
  bridgeScenarios(name, [tool(name), ...args]);
  gateProperty(name, [tool(name), ...args], 300);
  hintGateProperty(name, [tool(name), ...args], 40);
  gatePowerShell(name, [tool(name), ...args]);
  gateShortcuts(name, [tool(name), ...args]);
  gateTimeLimit(name, [tool(name), ...args]);
}

/** Each gives what its shell offers for a line, with the completions at `path` loaded. */
const COMPLETERS = {
  bash: (world, path, line) =>
    must(world, "bash", [
      "-c",
      `. ${path}; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _carryover; echo "\${COMPREPLY[@]}"`,
    ]),
  // zsh completes only in its line editor, so a second zsh is typed at.
  zsh: (world, path, line) =>
    must(world, tool("zsh"), [
      "-fc",
      `zmodload zsh/zpty; zpty z zsh -fi
      zpty -w z 'autoload compinit; compinit -uD; . ${path}'
      zpty -w z $'${line}\\t\\C-aecho offered: \\C-e :done'; zpty -r z out '*offered:*:done*offered:*:done*'; echo $out`,
    ]),
  fish: (world, path, line) =>
    must(world, tool("fish"), ["-c", `source ${path}; complete -C '${line}'`], {
      env: { PATH: `${world.root}:${world.env.PATH}` },
    }),
  powershell: async (world, path, line) =>
    (await pwsh(world, [
      "-Command",
      `. ${path}; (TabExpansion2 '${line}' ${line.length}).CompletionMatches.CompletionText`,
    ])).out,
};

for (const [shell, complete] of Object.entries(COMPLETERS)) {
  scenario(`${shell} completes commands, flags and values`, async (world) => {
    Deno.symlinkSync(world.executable, `${world.root}/carryover`);
    const path = write(`${world.root}/completions.ps1`, await world.ok(["completions", shell]));
    includes(await complete(world, path, "carryover doc"), "doctor");
    includes(await complete(world, path, "carryover remember --sev"), "--severity");
    includes(await complete(world, path, "carryover install --host anti"), "antigravity");
    assert.doesNotMatch(await complete(world, path, "carryover doctor --sev"), /severity/);
  });
}
