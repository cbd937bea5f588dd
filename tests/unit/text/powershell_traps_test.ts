/** Traps on PowerShell lines whose program or parameters are not written out. */
import assert from "node:assert/strict";
import { commandMatcherFor } from "../../../src/text/commands/command_patterns.ts";

const r = String.raw;
const matching = (pattern, lines) =>
  lines.filter((line) => commandMatcherFor(line, "powershell")(pattern));

Deno.test("a cmdlet's parameter is a name that may be shortened, and not a set of letters", () => {
  const runs = ["-Recurse", "-r", "-rec -fo", "-Recurse:$true"].map((end) =>
    `Remove-Item a ${end}`
  );
  const others = [
    "Remove-Item a -Force -ErrorAction Stop -Verbose -Exclude b",
    "Remove-Item a -Recurse:$false",
  ];
  for (const pattern of ["Remove-Item -Recurse", "remove-item -rec"]) {
    assert.deepEqual(matching(pattern, [...runs, ...others]), runs);
  }
  assert.deepEqual(matching("Remove-Item -Force", ["Remove-Item a -Filter b -ErrorAction 0"]), []);
  const deploys = [r`.\deploy.ps1 -env prod`, r`.\deploy.ps1 -Force -Env:prod`];
  assert.deepEqual(
    matching("deploy.ps1 -Env prod", [...deploys, r`.\deploy.ps1 -Env test`]),
    deploys,
  );
  const silent = "Remove-Item a -Confirm:$false";
  assert.deepEqual(matching("Remove-Item -Confirm:$false", [silent, ...others]), [silent]);
});

Deno.test("a program is known by the end of a computed path, also through a variable", () => {
  const runs = [
    r`& (Join-Path $env:APPDATA 'npm\pnpm.cmd') db:migrate`,
    r`$p = Join-Path -Path $env:APPDATA -ChildPath "npm\pnpm.cmd"; & $p db:migrate`,
    r`$p = "$env:APPDATA\npm\pnpm.cmd"; & $p db:migrate`,
    r`$p = (Resolve-Path .\bin\pnpm.cmd).Path; & $p db:migrate`,
    "$p = (Get-Command pnpm).Source; & $P db:migrate",
    "$p = Get-Command pnpm -ErrorAction Stop; & $p.Source db:migrate",
  ];
  const others = [
    r`$p = Join-Path $env:APPDATA 'pnpm\other.cmd'; & $p db:migrate`,
    "$p = Get-Command pnpm; $p = $other; & $p db:migrate",
    "$p = Get-Command pnpm; Write-Host $p db:migrate",
  ];
  assert.deepEqual(matching("pnpm db:migrate", [...runs, ...others]), runs);
});

Deno.test("a here-document and the operands of findstr are text in a PowerShell line", () => {
  const lines = [
    "apply_patch <<'EOF'\n*** Begin Patch\n pnpm db:migrate\n*** End Patch\nEOF",
    "findstr /s pnpm db:migrate",
  ];
  assert.deepEqual(matching("pnpm db:migrate", lines), []);
  const after = lines.map((line) => `${line}\npnpm db:migrate`);
  assert.deepEqual(matching("pnpm db:migrate", after), after);
});

Deno.test("cmd needs no space after /c, or between its switches", () => {
  const runs = ['cmd /C"pnpm db:migrate"', "cmd /cpnpm db:migrate", 'cmd /d/s/c "pnpm db:migrate"'];
  const others = ['cmd /C"echo pnpm db:migrate"', "cmd /d /s pnpm db:migrate"];
  assert.deepEqual(matching("pnpm db:migrate", [...runs, ...others]), runs);
  assert.ok(runs.every((line) => commandMatcherFor(line)("pnpm db:migrate")));
});

Deno.test("nested launchers count towards the limit on nesting", () => {
  const nested = (depth) => `${"pwsh -c ".repeat(depth)}pnpm db:migrate`;
  assert.deepEqual(matching("pnpm db:migrate", [nested(12), nested(30)]), [nested(12)]);
});
