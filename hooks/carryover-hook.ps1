# {{stamp}}
# The bridge for Windows: the script at a stable path that agent hosts call, and that runs the
# executable. Even if the executable fails or hangs, this exits 0, and prints either the whole reply
# or nothing. The JavaScript plugins read the next line, and start the executable themselves.
# executable: {{encodedExecutable}}
$ErrorActionPreference = 'Stop'
try {
  # With hooks off, skip tool hooks. Other hooks still run, to record that these turns must not be
  # captured.
  if ($env:CARRYOVER_OFF -eq '1' -and $args[0] -like '*-tool') { exit 0 }
  $env:CARRYOVER_HOME = '{{home}}'
  $executable = '{{executable}}'
  if ($executable -notlike '*/*' -or -not (Test-Path -LiteralPath $executable -PathType Leaf)) {
    # A relative folder on PATH would find a repository's own program.
    $env:PATH = ($env:PATH -split ';' -match '^(?:[a-z]:)?[\\/]') -join ';'
    $executable = @(Get-Command carryover -CommandType Application)[0].Source
  }
  # Some hosts pipe the payload into the hook command, which then leaves the payload in a variable.
  $payload = $carryoverPayload -join "`n"
  # ConstrainedLanguage mode forbids the classes below, so rely on the executable's own deadline.
  if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    $lines = if ($payload) { $payload | & $executable hook @args 2>$null }
    else { & $executable hook @args 2>$null }
    if ($LASTEXITCODE -eq 0) { $lines }
    exit 0
  }
  $start = New-Object System.Diagnostics.ProcessStartInfo
  $start.FileName = $executable
  $start.Arguments = 'hook ' + ($args -join ' ')
  $start.UseShellExecute = $false
  $start.CreateNoWindow = $true
  # Otherwise stdin is inherited, so that its bytes arrive as the host wrote them.
  $start.RedirectStandardInput = [bool]$payload
  $start.RedirectStandardOutput = $true
  $start.RedirectStandardError = $true
  $process = [System.Diagnostics.Process]::Start($start)
  $reply = New-Object System.IO.MemoryStream
  $copying = $process.StandardOutput.BaseStream.CopyToAsync($reply)
  if ($payload) {
    $bytes = [System.Text.Encoding]::UTF8.GetBytes($payload)
    $pipe = $process.StandardInput.BaseStream
    if ($pipe.WriteAsync($bytes, 0, $bytes.Length).Wait(700)) { $pipe.Close() }
  }
  if (-not $process.WaitForExit(1300)) {
    $process.Kill()
  } elseif ($process.ExitCode -eq 0 -and $copying.Wait(100)) {
    $reply.WriteTo([Console]::OpenStandardOutput())
  }
} catch {
  exit 0
}
exit 0
