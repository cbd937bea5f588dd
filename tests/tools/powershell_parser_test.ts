/** Holds our reading of PowerShell lines to that of PowerShell's own parser. */
import assert from "node:assert/strict";
import { parsePowerShell } from "../../src/text/commands/powershell/parser.ts";
import { MENTIONS, RUNS } from "../support/powershell_lines.ts";
import { pwsh } from "../support/tools.ts";
import { scenario, write } from "../support/world.ts";

/** Prints each line's syntax errors and commands. A word that is not constant is printed as null. */
const LIST_COMMANDS = `
using namespace System.Management.Automation.Language
$results = foreach ($line in Get-Content -Raw $args[0] | ConvertFrom-Json) {
  $errors = $null
  $tree = [Parser]::ParseInput($line, [ref]$null, [ref]$errors)
  $commands = $tree.FindAll({ $args[0] -is [CommandAst] }, $true) |
    Where-Object { $_.CommandElements[0] -isnot [ScriptBlockExpressionAst] } |
    Sort-Object { $_.Extent.EndOffset }, { -$_.Extent.StartOffset } |
    ForEach-Object {
      $words = foreach ($word in $_.CommandElements) {
        if ($word -is [StringConstantExpressionAst]) { $word.Value }
        elseif ($word -is [CommandParameterAst] -or $word -is [ConstantExpressionAst]) {
          $word.Extent.Text
        } else { $null }
      }
      @{ words = @($words) }
    }
  @{ errors = @($errors | ForEach-Object Message); commands = @($commands) }
}
ConvertTo-Json -Depth 5 -EscapeHandling EscapeNonAscii @($results)`;

const MORE_LINES = [
  `git log --format="%h %s" -n 3 'a'b c'd e'f "g""h" a>b 2>&1 >out.txt`,
  "7z x a.zip; 2 + 3; 10kb; ./1.ps1; ../up; 1..3 | % { echo $_ }",
  "ls |\n  # why\n  sort\n  | select -First 1",
  "$a, $b = git status; $c += @(git diff; git log); $d.e = 1 -eq (f)",
  "if (a) { b }\nelseif (c) { d }\nelse { e }; for ($i = 0; $i -lt 3; $i++) { f }",
  ":outer foreach ($f in Get-ChildItem *.ts) { break outer }",
  "param([Parameter(Mandatory = $true)][string]$Name = 'x') run $Name",
  "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\ngit status",
  "[IO.File]::WriteAllText('a', (cat b), $enc); $x.Trim().Split(',') | sort",
  'echo "a $(b "c $(d)") e" ${my var} $env:A; throw "no"',
  "ifconfig; do-it; format c; trap { a }; end-of; ls | foreach { b }",
];

scenario("PowerShell's parser finds the same commands and words", async (world) => {
  const lines = [...RUNS, ...MENTIONS, ...MORE_LINES].filter((line) =>
    !/--%|-FilePath:/.test(line)
  );
  const { out, err } = await pwsh(world, [
    "-File",
    write(`${world.root}/list.ps1`, LIST_COMMANDS),
    write(`${world.root}/lines.json`, JSON.stringify(lines)),
  ]);
  assert.equal(err, "");
  const results = JSON.parse(out);
  assert.equal(results.length, lines.length);
  for (const [index, { errors, commands }] of results.entries()) {
    // Our parser gives an assignment to `$env:` as a command.
    const ours = parsePowerShell(lines[index]).filter(({ words }) => words[0].value !== "export");
    const words = ours.map(({ words }, at) =>
      words.map(({ value }, position) => commands[at]?.words[position] === null ? null : value)
    );
    assert.deepEqual(
      { errors: [], words },
      { errors, words: commands.map(({ words }) => words) },
      `${lines[index]}\n${errors}\n${JSON.stringify([words, commands])}`,
    );
  }
});
