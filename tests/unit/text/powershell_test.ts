import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toolCall } from "../../../src/hosts/shared/transcripts/tools.ts";
import { formsOf } from "../../../src/lessons/command_forms.ts";
import { gitCommandOf } from "../../../src/provenance/activity.ts";
import { commandMatcherFor } from "../../../src/text/commands/command_patterns.ts";
import { commitSubjects } from "../../../src/text/commands/commands.ts";
import { readCommandLine } from "../../../src/text/commands/shell.ts";
import { containsCue } from "../../../src/text/commands/cue.ts";
import { findError } from "../../../src/text/commands/error_line.ts";
import { isPowerShell } from "../../../src/text/commands/powershell/detect.ts";
import { shellHintOf } from "../../../src/text/commands/shell_hint.ts";
import { LAUNCHED, MENTIONS, RUNS, UNMISTAKABLE } from "../../support/powershell_lines.ts";

const r = String.raw;
const trips = (line, shell, pattern = "pnpm db:migrate") =>
  containsCue(line, pattern) && commandMatcherFor(line, shell)(pattern);

Deno.test("a trap matches each way in which PowerShell runs its command", () => {
  assert.deepEqual(RUNS.filter((line) => !trips(line, "powershell")), []);
  assert.deepEqual(RUNS.filter((line) => !trips(line, "windows")), []);
});

Deno.test("a line that can only be PowerShell needs no hint", () => {
  assert.deepEqual([...UNMISTAKABLE, ...LAUNCHED].filter((line) => !trips(line)), []);
  assert.deepEqual(LAUNCHED.filter((line) => !trips(line, "posix")), []);
});

Deno.test("text in PowerShell's strings and comments trips no trap", () => {
  assert.deepEqual(MENTIONS.filter((line) => trips(line, "powershell")), []);
  assert.deepEqual(MENTIONS.filter((line) => trips(line, "windows")), []);
});

Deno.test("a script matches with either slash, in any case, and without its extension", () => {
  const lines = [
    r`.\scripts\deploy.ps1`,
    r`. .\scripts\deploy.ps1`,
    r`& ".\Scripts\Deploy.PS1" -Force`,
    r`& "$PSScriptRoot\scripts\deploy.ps1"`,
    r`.\scripts\deploy`,
    r`powershell -ExecutionPolicy Bypass -File scripts\deploy.ps1`,
    "pwsh ./scripts/deploy.ps1",
    "./scripts/deploy.ps1",
  ];
  for (const pattern of ["scripts/deploy.ps1", r`scripts\deploy.ps1`, r`.\scripts\deploy.ps1`]) {
    assert.deepEqual(lines.filter((line) => !trips(line, "windows", pattern)), [], pattern);
    assert.ok(trips("./scripts/deploy.ps1", "posix", pattern));
    for (const line of [r`.\old\deploy.ps1`, r`cat .\scripts\deploy.ps1`, "npm run deploy"]) {
      assert.ok(!trips(line, "windows", pattern), line);
    }
  }
});

Deno.test("case is ignored for a cmdlet's parameters, and not for a program's flags", () => {
  assert.ok(trips("remove-item dist -recurse", "powershell", "Remove-Item -Recurse"));
  assert.ok(trips("Terraform destroy", "powershell", "terraform destroy"));
  assert.ok(!trips("git branch -d old", "powershell", "git branch -D"));
  assert.ok(!trips("./Scripts/deploy.sh", undefined, "scripts/deploy.sh"));
});

Deno.test("a trap may name the launcher itself", () => {
  assert.ok(trips("iex 'ls; ls'", "powershell", "iex"));
  assert.ok(trips("pwsh -nop -c 'ls'", undefined, "pwsh -c *"));
  assert.deepEqual(readCommandLine("iex -S mix").steps[0].words, ["iex", "-S", "mix"]);
});

Deno.test("a bash line is read as bash, on Windows too", () => {
  for (
    const line of [
      "cat > a.ps1 <<'END'\n$env:CI = '1'\n& pnpm db:migrate\nEND",
      r`CI=1 pnpm db:mi\grate`,
      'git commit -m "say \\"hi\\"; Set-Location x"',
      `git commit -m "$(cat <<'END'\nFix (a) b\nEND\n)"`,
      "if [ -f a ]; then make; fi",
      "make \\\n  test",
      "ls 2>/dev/null # & Get-Item",
      r`find . -exec rm {} \;`,
      "echo `git rev-parse HEAD`",
    ]
  ) {
    assert.ok(!isPowerShell(line, undefined) && !isPowerShell(line, "windows"), line);
  }
  for (const line of ["sleep 1 & wait", "echo '; $x = 1'", r`cd "C:\work" && ls`, "a |& b"]) {
    assert.ok(!isPowerShell(line, undefined), line);
  }
});

Deno.test("the shell comes from the call, then from the tool's name, then from the system", () => {
  const read = (name, input, worktree) => {
    const call = toolCall("c", name, input);
    return [call.command, shellHintOf(call, worktree)];
  };
  const pwsh = r`C:\Program Files\PowerShell\7\pwsh.exe`;
  assert.deepEqual(read("shell", { command: [pwsh, "-NoProfile", "-Command", "a 'b'"] }, "/w"), [
    "a 'b'",
    "powershell",
  ]);
  assert.deepEqual(read("shell", { command: ["bash", "-lc", "a"] }, "C:/w"), ["a", "posix"]);
  assert.deepEqual(read("exec_command", { cmd: "a", shell: "pwsh" }, "/w"), ["a", "powershell"]);
  assert.deepEqual(read("PowerShell", { command: "a" }, "/w"), ["a", "powershell"]);
  assert.deepEqual(read("Bash", { command: "a" }, "C:/w"), ["a", undefined]);
  assert.deepEqual(read("run_in_terminal", { command: "a" }, "C:/w"), ["a", "windows"]);
  assert.deepEqual(read("run_in_terminal", { command: "a" }, "/c/w"), ["a", undefined]);
  const [line, shell] = read("shell", { command: [pwsh, "-File", r`scripts\up.ps1`] }, "C:/w");
  assert.ok(trips(line, shell, "scripts/up.ps1"));
});

Deno.test("cmdlets that read are no jobs, and a filter does not excuse a failure", () => {
  const jobs = (line) => readCommandLine(line, "powershell").jobs.map(({ key }) => key);
  assert.deepEqual(jobs("gci -Recurse | ? Name -like *.ts | select -First 3; Test-Path a"), []);
  assert.deepEqual(jobs("Remove-Item dist; Write-Host go; NPM.CMD run test | Out-String"), [
    "npm test",
  ]);
  assert.deepEqual(jobs("@'\nprint(1)\n'@ | python -"), ["python"]);
  assert.ok(!readCommandLine("npm test | Select-Object -Last 5", "powershell").endsInLookUp);
  assert.ok(readCommandLine("npm test | findstr.exe x; rg x", "powershell").endsInLookUp);
});

Deno.test("a PowerShell line gives the command that the same line in bash would give", () => {
  const forms = (line, shell = "powershell") =>
    formsOf(line, { top: "C:/work/My Shop" }, shell)
      .map((form) => form && [...form.base, ...form.options].join(" "));
  for (
    const [line, ...expected] of [
      [
        r`Set-Location "c:\Work\my shop\api\"; pnpm test 2>&1 | select -Last 9`,
        "cd api && pnpm test",
      ],
      [r`cd .\api; if ($?) { & .\gradlew.bat test }`, "cd api && ./gradlew.bat test"],
      [
        r`$env:CI = '1'; pytest tests\unit -k "a or b" 2>$null`,
        "export CI=1 && pytest tests/unit -k 'a or b'",
      ],
      [r`.\.venv\Scripts\Activate.ps1; pytest`, ". ./.venv/Scripts/Activate.ps1 && pytest"],
      [r`pwsh -c "cd api; npm test"; npm run lint`, "cd api && npm test", "npm run lint"],
      [r`jest '\.ts$'`, r`jest '\.ts$'`],
      ["pytest $files", undefined],
      ["pytest (Get-Item a)", undefined],
      ["$env:KEY = Get-Content k; pytest", undefined],
      [r`cd D:\other; pytest`, undefined],
    ]
  ) assert.deepEqual(forms(line), expected, line);
  assert.deepEqual(
    forms('cd "/c/work/My Shop/api" && pytest "/c/work/My Shop/api/a.py"', "posix"),
    [
      'cd api && pytest "./a.py"',
    ],
  );
});

Deno.test("a commit's subject is read from PowerShell's strings", () => {
  for (
    const [line, subject] of [
      [r`cd C:\work\; git commit -m 'Don''t retry'`, "Don't retry"],
      [r`& "C:\Program Files\Git\cmd\git.exe" commit -m "Say ""no"" twice"`, 'Say "no" twice'],
      ["git commit -m @'\r\nRound totals\r\n\r\nIt's needed.\r\n'@", "Round totals"],
      ["$m = @'\nRound totals\n'@; git commit -m $m", "Round totals"],
      ['@"\nRound totals\n"@ | Git commit -F -', "Round totals"],
    ]
  ) {
    assert.deepEqual(commitSubjects(readCommandLine(line, "powershell")), [subject]);
    assert.deepEqual(gitCommandOf(line, 0).keys, [subject.toLowerCase().replace(/['"]/g, "")]);
  }
});

Deno.test("PowerShell's report of a missing program proves a failure", () => {
  const line = "pnpm : The term 'pnpm' is not recognized as the name of a cmdlet.";
  const output = `${line}\r\nAt line:1 char:1\r\n+ pnpm test\r\n+ ~~~~\r\n` +
    "    + CategoryInfo          : ObjectNotFound: (pnpm:String) [], CommandNotFoundException\r\n";
  assert.deepEqual(findError(output), { line, provesFailure: true, showsSuccess: false });
});

Deno.test("any text is read to its end, however it is cut off or nested", () => {
  const pieces = [..."\"'`(){}[]$@&|;,=#<>.\n a", "$(", "@'\n", "if", "iex ", "cmd /c ", "--% "];
  const lines = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((a) => a.join(""));
  fc.assert(
    fc.property(lines, (line) => trips(`pnpm db:migrate;${line}`, "powershell")),
    { seed: 1, numRuns: 1000 },
  );
  for (const piece of ["(", '"$(', "$a=", "iex ", "$a='aa';$a=\"$a$a\";", "a||", "[a["]) {
    assert.ok(trips(`pnpm db:migrate;${piece.repeat(5000)}`, "powershell"), piece);
  }
});
