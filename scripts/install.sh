#!/bin/sh
# Installs carryover from a release, without root.
set -eu
umask go-w

usage="usage: install.sh [--from ARCHIVE|FOLDER] [--base-url URL] [--to FOLDER]
SHA256SUMS must lie beside the archive. The default for --to is ~/.local/bin."
# `deno task release` replaces this placeholder with the release's download URL.
base_url='{{baseUrl}}'
from=
to=${HOME:-}/.local/bin

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

while [ $# -gt 0 ]; do
  case $1 in
    --from | --base-url | --to) [ $# -ge 2 ] || fail "$1 needs a value" 2 ;;
  esac
  case $1 in
    --from) from=$2 && shift ;;
    --base-url) base_url=$2 && shift ;;
    --to) to=$2 && shift ;;
    -h | --help) echo "$usage" && exit 0 ;;
    -*) fail "unknown option $1; $usage" 2 ;;
    http://* | https://*) base_url=$1 ;;
    *) from=$1 ;;
  esac
  shift
done
# Require either --from or an HTTP(S) base URL.
case $from,$base_url in
  ,http://* | ,https://* | ?*,*) ;;
  *) fail "give --from or --base-url; $usage" 2 ;;
esac

# Prints the names of the builds that can run on this machine, best first.
platforms() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there is no build for $(uname -m)" ;;
  esac
  case $(uname -s) in
    Darwin) echo "macos-$cpu" && return ;;
    Linux) ;;
    *) fail "there is no build for $(uname -s); on Windows, use install.ps1" ;;
  esac
  libc=$(ldd --version 2>&1 | head -n 1) || true
  case $libc in
    *musl*) fail "this system uses musl, and carryover needs glibc: use a glibc system or container" ;;
  esac
  minor=$(echo "$libc" | sed -n 's/.* 2\.\([0-9][0-9]*\).*/\1/p')
  if [ "${minor:-99}" -ge 27 ]; then
    echo "linux-$cpu linux-$cpu-compat"
  elif [ "$cpu" = x64 ] && [ "$minor" -ge 12 ]; then
    echo linux-x64-compat
  else
    fail "glibc 2.$minor is too old: x64 needs 2.12, and arm64 needs 2.27"
  fi
}

# Copies or downloads the release file $1 into $work.
fetch() {
  if [ -n "$from" ]; then
    cp "$folder/$1" "$work/$1"
  elif command -v curl >/dev/null; then
    curl -fsSL --connect-timeout 20 -o "$work/$1" "${base_url%/}/$1"
  else
    wget -q -T 20 -O "$work/$1" "${base_url%/}/$1"
  fi || fail "cannot get $1 from ${from:-$base_url}"
}

wanted=$(platforms)
work=$(mktemp -d)
trap 'rm -rf "$work" "$to/.carryover.$$"' EXIT
trap 'exit 1' HUP INT TERM
folder=$from
only=
if [ -f "$from" ]; then
  folder=$(dirname "$from")
  only=$(basename "$from")
fi
fetch SHA256SUMS

archive=
for platform in $wanted; do
  while read -r sum name || [ -n "$sum" ]; do
    name=$(printf %s "$name" | tr -d '*\r')
    case $name in */*) continue ;; carryover-*-"$platform".tar.gz) ;; *) continue ;; esac
    # A folder that was copied to an offline machine may have only some of the archives.
    if [ "${only:-$name}" = "$name" ] && { [ -z "$from" ] || [ -f "$folder/$name" ]; }; then
      archive=$name expected=$sum
      break 2
    fi
  done <"$work/SHA256SUMS"
done
[ -n "$archive" ] || fail "found no archive for this machine ($wanted) that SHA256SUMS lists"

fetch "$archive"
actual=$(sha256sum <"$work/$archive" 2>/dev/null || shasum -a 256 <"$work/$archive")
[ "${actual%% *}" = "$expected" ] || fail "the checksum of $archive is wrong, so nothing was installed"

tar -xzf "$work/$archive" -C "$work" carryover
mkdir -p "$to"
# Write a temporary file and rename it, because overwriting a running executable is not safe. Use
# cat, not cp, to drop the macOS quarantine attribute that tar passes on from a browser download.
cat "$work/carryover" >"$to/.carryover.$$"
chmod 755 "$to/.carryover.$$"
version=$("$to/.carryover.$$" --version) ||
  fail "$archive does not run from $to, so nothing was installed: that disk may be mounted noexec, or a policy may refuse unsigned programs"
mv -f "$to/.carryover.$$" "$to/carryover"

echo "Installed carryover $version ($platform) as $to/carryover"
program=carryover
case :$PATH: in
  *:"$to":*) ;;
  *)
    echo "$to is not on PATH: add it in your shell's profile."
    # The next command must work before the profile is changed.
    program=$to/carryover
    case $program in
      *[!A-Za-z0-9_./-]*) program="'$(printf %s "$program" | sed "s/'/'\\\\''/g")'" ;;
    esac
    ;;
esac
printf 'Next: %s install --apply\n' "$program"
