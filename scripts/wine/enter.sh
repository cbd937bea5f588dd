#!/bin/bash
# enter.sh ROOT [SOURCE TARGET]... -- [NAME=VALUE]... COMMAND...: runs COMMAND inside ROOT, with an
# emptied environment and each SOURCE mounted at ROOT/TARGET. Call this script in new network, mount
# and process namespaces.
set -euo pipefail
root=$1
shift
ip link set lo up
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/tmp"
mount -t tmpfs tmpfs "$root/dev"
for device in null zero random urandom tty; do
  : >"$root/dev/$device"
  mount --bind "/dev/$device" "$root/dev/$device"
done
ln -s /proc/self/fd "$root/dev/fd"
while [ "$1" != -- ]; do
  mkdir -p "$root/$2"
  mount --bind "$1" "$root/$2"
  shift 2
done
shift

command=$(printf '%q ' chroot "$root" /usr/bin/env -i HOME=/home/dev USER=dev LANG=C.UTF-8 \
  PATH=/usr/lib/wine:/usr/bin WINEPREFIX=/home/dev/wine WINEDEBUG=-all XDG_RUNTIME_DIR=/tmp "$@")
# PowerShell exits at once without a console, and Wine makes a console only from a terminal. So
# `script` provides a terminal as the input, and the output goes around the terminal. `script` must
# not replace this shell: as process 1 it would adopt Wine's processes, and then loop busily.
status=0
SHELL=/bin/bash script -qec "$command >&3 2>&3" /dev/null 3>&1 >/dev/null </dev/null || status=$?
exit "$status"
