/**
 * PowerShell lines for the tests of command traps. `tests/tools/powershell_parser_test.ts` runs the
 * same lines through PowerShell's own parser.
 */
import { Buffer } from "node:buffer";

const r = String.raw;
export const encoded = (script) => Buffer.from(script, "utf16le").toString("base64");

/** Lines that run `pnpm db:migrate`, and that no one would write for bash. */
export const UNMISTAKABLE = [
  "& pnpm db:migrate",
  "&'pnpm' 'db:migrate'",
  r`& "C:\Program Files\nodejs\pnpm.cmd" db:migrate`,
  r`& 'C:\Users\O''Neil\npm\PNPM.CMD' db:migrate`,
  r`& "$env:APPDATA\npm\pnpm.ps1" db:migrate`,
  r`C:\tools\pnpm.exe db:migrate`,
  r`.\node_modules\.bin\pnpm db:migrate`,
  r`node_modules\.bin\pnpm.cmd db:migrate`,
  r`cd C:\work\; pnpm db:migrate`,
  r`cd "C:\work\My Shop\"; pnpm db:migrate`,
  r`Set-Location "C:\work\My Shop\"; pnpm db:migrate`,
  r`Push-Location -LiteralPath 'C:\work\'; try { pnpm db:migrate } finally { Pop-Location }`,
  "$env:CI = '1'; pnpm db:migrate 2>&1 | Select-Object -Last 5",
  "$out = pnpm db:migrate",
  "$null = & pnpm run db:migrate *> $null",
  "$tool = 'pnpm'; & $tool db:migrate",
  "$list = @('run', 'db:migrate'); pnpm @list",
  "& (Get-Command pnpm).Source db:migrate",
  "pnpm build; if ($?) { pnpm db:migrate }",
  "if ($LASTEXITCODE -ne 0) { exit 1 } else { pnpm db:migrate }",
  "try { pnpm build } catch [System.Exception] { pnpm db:migrate }",
  "foreach ($n in 1..3) { pnpm db:migrate }",
  "1..2 | ForEach-Object { pnpm db:migrate }",
  "& { pnpm db:migrate }",
  'Write-Host "Result: $(pnpm db:migrate)"',
  "$text = @'\nit's \"odd\n'@\npnpm db:migrate",
  '$text = @"\n$(pnpm db:migrate)\n"@',
  "<# it's first #> pnpm db:migrate",
  "Invoke-Expression 'pnpm db:migrate'",
  "$line = 'pnpm db:migrate'; iex $line",
  "'pnpm db:migrate' | Invoke-Expression",
  "Write-Output 'pnpm db:migrate' | iex",
  "Invoke-Command -ScriptBlock { pnpm db:migrate }",
  "Start-Process pnpm db:migrate -Wait",
  "Start-Process -NoNewWindow -FilePath pnpm.cmd -ArgumentList 'run', 'db:migrate' -Wait",
  "Start-Process -ArgumentList @('run', 'db:migrate') -WindowStyle Hidden -FilePath pnpm",
  "Start-Process cmd -ArgumentList '/c pnpm db:migrate'",
  "Start-Process pwsh -ArgumentList '-NoProfile', '-Command', 'pnpm db:migrate'",
];

/** Lines that run `pnpm db:migrate` from any shell. */
export const LAUNCHED = [
  'powershell.exe -Command "pnpm db:migrate"',
  r`PowerShell -NoProfile -ExecutionPolicy Bypass -c 'cd C:\work\; & pnpm db:migrate'`,
  'powershell "pnpm db:migrate"',
  "pwsh -nop -com pnpm db:migrate",
  `pwsh -NoProfile -EncodedCommand ${encoded("& pnpm db:migrate")}`,
  `powershell.exe -ec ${encoded("pnpm db:migrate")}`,
  "echo 'pnpm db:migrate' | pwsh -Command -",
  "cmd /c pnpm db:migrate",
  r`cmd.exe /d /s /c 'cd /d C:\work\ && set CI=1 & call pnpm.cmd db:migrate 2>nul'`,
  r`cmd /C 'C:\Program Files\nodejs\pnpm.cmd' db:migrate`,
  "cmd /c 'if exist package.json (pnpm db:mi^grate)'",
];

/** Lines that run `pnpm db:migrate`, if their shell is known to be PowerShell. */
export const RUNS = [
  ...UNMISTAKABLE,
  ...LAUNCHED,
  "PNPM db:migrate",
  r`cd "api\"; pnpm db:migrate`,
  "cd api\\\npnpm db:migrate",
  "pnpm `\r\n  db:migrate",
  "pn`pm db:mi`grate",
  "pnpm --% db:migrate",
  "pnpm ‘db:migrate’",
  'echo "a ""quote"" and `"another"; pnpm db:migrate',
  r`echo "\"; pnpm db:migrate`,
  "echo a#b; pnpm db:migrate # why",
  "pnpm build &&\n  pnpm db:migrate || exit 1",
  "pnpm db:migrate &",
  "(pnpm db:migrate) -join ' '",
  "[void](pnpm db:migrate)",
  "[string[]]$lines = pnpm db:migrate",
  "@{ log = pnpm db:migrate; ok = $true }",
  "switch ($x) { 'a' { pnpm db:migrate } default { ls } }",
  "do { pnpm db:migrate } until ($?)",
  "function Up($to) { return pnpm db:migrate }; Up",
  "while (-not (pnpm db:migrate)) { sleep 1 }",
  "pwsh -Command { pnpm db:migrate }",
  "bash -c 'CI=1 pnpm db:migrate'",
];

/** Lines that only mention `pnpm db:migrate`. */
export const MENTIONS = [
  "'pnpm db:migrate'",
  '$note = "pnpm db:migrate"',
  "$env:NOTE = 'a; pnpm db:migrate'",
  "Write-Host pnpm db:migrate",
  "write-output 'it''s; pnpm db:migrate'",
  'Write-Host "a `"; pnpm db:migrate; `" b"',
  'Write-Host "a ""; pnpm db:migrate; "" b"',
  'Write-Host "`$(pnpm db:migrate)"',
  "Write-Host '$(pnpm db:migrate)'",
  "Write-Host “a; pnpm db:migrate”",
  'git commit -m "Explain `pnpm db:migrate` better"',
  "git commit -m @'\nit's time\npnpm db:migrate\n'@",
  '@"\n"quoted"\npnpm db:migrate\n"@ | Set-Content notes.md',
  "Set-Content -Path notes.md -Value pnpm db:migrate",
  "ls # ; pnpm db:migrate",
  "<#\npnpm db:migrate\n#> ls",
  "echo a`; pnpm db:migrate",
  "echo a `\n pnpm db:migrate",
  r`Select-String -Path "src\" -Pattern "; pnpm db:migrate"`,
  "Get-Command pnpm; Get-Content db:migrate",
  "@{ pnpm = 'db:migrate' }",
  "switch ($x) { pnpm { 'db:migrate' } }",
  `pwsh -c "Write-Host 'pnpm db:migrate'"`,
  "cmd /c 'echo a ^& pnpm db:migrate'",
  "cmd /c 'rem a & pnpm db:migrate'",
  "Start-Process notepad -ArgumentList 'db:migrate'",
];
