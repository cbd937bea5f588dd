#!/bin/sh
# {{stamp}}
# The bridge: the one stable path that agent hosts call. Whatever becomes of the executable, it
# exits 0 within 1.5 s, and it prints either the whole reply or nothing.
exec 2>/dev/null
[ "${CARRYOVER_OFF:-}" = 1 ] && exit 0
CARRYOVER_HOME='{{home}}'
executable='{{executable}}'
# Hosts started from a desktop have a bare PATH.
PATH="${PATH:-/usr/bin}:/usr/bin:/bin"
export CARRYOVER_HOME PATH
if [ ! -x "$executable" ]; then
  executable=$(
    PATH="$PATH:${HOME:-}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin"
    command -v carryover
  )
  case $executable in /*) ;; *) exit 0 ;; esac
fi
# A background job would get an empty stdin.
exec 3<&0

# Stock macOS has no `timeout`, so a sleep keeps the time. The output ends with a line that gives
# the outcome, and a blank one for a sed that reads ahead.
supervise() {
  sleep 1.3 >/dev/null 3<&- &
  timer=$!
  (
    "$executable" hook "$@" <&3 3<&- &
    child=$!
    trap 'kill -KILL "$child"; exit' TERM
    wait "$child"
    printf '\ncarryover-exit %s\n\n' "$?"
    kill -KILL "$timer"
  ) &
  job=$!
  if wait "$timer"; then
    kill "$job"
    printf '\ncarryover-exit late\n\n'
  fi
}

# sed stops at that line, even if something that the executable started still holds the pipe.
reply=$(supervise "$@" | LC_ALL=C sed '/^carryover-exit /q')
case $reply in
  ?*'
carryover-exit 0') printf '%s' "${reply%?carryover-exit 0}" ;;
esac
exit 0
