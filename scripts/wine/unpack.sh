#!/bin/bash
# unpack.sh FOLDER: unpacks Debian 13's Wine 10 and its libraries into FOLDER/root, from the mirror
# that apt already uses. Nothing is installed on this machine. Needs root on Debian.
set -euo pipefail
apt_state=$1/apt root=$1/root

mkdir -p "$apt_state"/{lists/partial,archives/partial,no-sources}
# shellcheck disable=SC2016 # apt expands this field.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [ -z "$mirror" ]; then
  echo "apt knows no Debian mirror: run apt-get update on a Debian machine" >&2
  exit 1
fi
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$apt_state/sources.list"
# With an empty list of installed packages, apt downloads every dependency.
: >"$apt_state/status"
separate_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$apt_state/sources.list" -o Dir::Etc::SourceParts="$apt_state/no-sources" \
    -o Dir::State="$apt_state" -o Dir::State::status="$apt_state/status" -o Dir::Cache="$apt_state" \
    -o APT::Sandbox::User=root -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}
separate_apt update
separate_apt install -y --download-only --no-install-recommends wine64 dash coreutils libc-bin

for folder in bin sbin lib lib64; do
  mkdir -p "$root/usr/$folder"
  ln -s "usr/$folder" "$root/$folder"
done
for package in "$apt_state"/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" |
    tar -x --keep-directory-symlink -C "$root" --exclude=./usr/share/{doc,man,locale}
done
mkdir -p "$root"/{proc,dev,tmp,home/dev/wine,usr/lib/x86_64-linux-gnu/wine/i386-windows}
# This package's setup script provides zlib1.dll, without which wineboot never ends.
dpkg-deb --ctrl-tarfile "$apt_state"/archives/libwine_*.deb | tar -xO ./postinst | chroot "$root" sh -s configure
chroot "$root" /sbin/ldconfig
echo '127.0.0.1 localhost' >"$root/etc/hosts"
echo 'dev:x:0:0::/home/dev:/bin/sh' >"$root/etc/passwd"
rm -r "$apt_state"
