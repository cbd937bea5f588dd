<#
.SYNOPSIS
Installs carryover on Windows from a release, without administrator rights.
.EXAMPLE
powershell -NoProfile -ExecutionPolicy Bypass -File install.ps1 -From E:\carryover
.PARAMETER From
An archive, or a folder that holds one. SHA256SUMS must lie beside it.
.PARAMETER BaseUrl
The address of a release or of a mirror. A release's copy of this script knows its own.
.PARAMETER To
Where the executable goes.
#>
param(
  [string]$From,
  [string]$BaseUrl = '{{baseUrl}}',
  [string]$To = (Join-Path $HOME '.local/bin')
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$work = Join-Path ([IO.Path]::GetTempPath()) "carryover-$([guid]::NewGuid())"

# Copies or downloads a release file into the work folder, and returns its path.
function Get-Asset([string]$Name) {
  $path = Join-Path $work $Name
  if ($From) { Copy-Item -LiteralPath (Join-Path $folder $Name) -Destination $path }
  else { Invoke-WebRequest -UseBasicParsing -Uri "$($BaseUrl.TrimEnd('/'))/$Name" -OutFile $path }
  $path
}

try {
  if (-not $From -and $BaseUrl -notmatch '^https?://') { throw 'give -From or -BaseUrl' }
  if (-not [Environment]::Is64BitOperatingSystem) { throw 'there is no 32-bit build' }
  New-Item -ItemType Directory -Path $work | Out-Null
  $folder = $From
  $only = '*'
  if ($From -and (Test-Path -LiteralPath $From -PathType Leaf)) {
    $item = Get-Item -LiteralPath $From
    $folder = $item.DirectoryName
    $only = $item.Name
  }
  # Windows on Arm runs the x64 build.
  # A line of SHA256SUMS is 64 hex digits, two separator characters, and a file name.
  $line = @(Get-Content -LiteralPath (Get-Asset 'SHA256SUMS')) -match '^\w{64} [ *]carryover-[\w.-]+-windows-x64\.zip$' -like "*$only"
  if (-not $line) { throw 'found no Windows archive that SHA256SUMS lists' }
  $name = $line[0].Substring(66)
  $archive = Get-Asset $name
  if ((Get-FileHash -LiteralPath $archive -Algorithm SHA256).Hash -ne $line[0].Substring(0, 64)) {
    throw "the checksum of $name is wrong, so nothing was installed"
  }
  Add-Type -AssemblyName System.IO.Compression.FileSystem
  [IO.Compression.ZipFile]::ExtractToDirectory($archive, (Join-Path $work 'files'))
  New-Item -ItemType Directory -Force -Path $To | Out-Null
  $target = Join-Path $To 'carryover.exe'
  Copy-Item -LiteralPath (Join-Path $work 'files/carryover.exe') -Destination "$target.new" -Force
  # A running executable cannot be replaced or deleted, but it can be renamed.
  if (Test-Path -LiteralPath $target) { Move-Item -LiteralPath $target -Destination "$target.$([guid]::NewGuid()).old" }
  Move-Item -LiteralPath "$target.new" -Destination $target
  Get-ChildItem -LiteralPath $To -Filter 'carryover.exe.*.old' | Remove-Item -ErrorAction SilentlyContinue
  Write-Output "Installed $name as $target"
  $program = 'carryover'
  if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $To) {
    Write-Output "$To is not on PATH: add it to your user's Path."
    # The next command must work before the Path is changed.
    $program = "& '" + $target.Replace("'", "''") + "'"
  }
  Write-Output "Next: $program install --apply"
} catch {
  [Console]::Error.WriteLine("install.ps1: $_")
  exit 1
} finally {
  Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction SilentlyContinue
}
