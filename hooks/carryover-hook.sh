#!/bin/sh
# {{stamp}}
# shellcheck disable=SC2141 # IFS does hold a backslash.
# The bridge: the one stable path that agent hosts call. Whatever becomes of the executable, it
# exits 0 within 1.5 s, and it prints either the whole reply or nothing.
exec 2>/dev/null
# With hooks off, the executable only notes that the session is not to be captured later.
case ${CARRYOVER_OFF:-}:${1:-} in 1:pre-tool | 1:post-tool) exit 0 ;; esac
# The runtime cannot start in a folder that has been deleted.
cd "${PWD:-/}" || cd / || exit 0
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

# The gate. Most tool calls concern no trap and no lesson, and need no executable. The executable
# keeps words, one of which is in every call that does: see src/events/prefilter/word_lists.ts. Any doubt
# starts it.
triggers=$CARRYOVER_HOME/state/cache/_triggers
bridge=$0 event=${1:-} host=${3:-}
unset payload reply CARRYOVER_STALE_TRIGGERS

# After a tool, some hosts are captured from the payload or given their brief. Some of those run
# another host's hooks, and only a variable tells.
has_gate() {
  case $host in '' | *[!a-z0-9-]*) return 1 ;; esac
  borrowed="{{borrowerVariables}}"
  case $event:' {{gatedAfterTool}} ' in
    pre-tool:*) ;;
    post-tool:*" $host "*) [ -z "$borrowed" ] ;;
    *) false ;;
  esac
}

# Succeeds if the triggers are newer than these files, and than all files in these folders. An edit
# in place changes the time of the file alone.
# shellcheck disable=SC3013 # Every sh has -nt, and one without it would start the executable.
predate_triggers() {
  for input do
    [ "$triggers/valid" -nt "$input" ] || [ ! -e "$input" ] || return
    case $input in *.md) continue ;; esac
    if [ -d "$input" ] && [ ! -L "$input" ]; then predate_triggers "$input"/* || return; fi
  done
}

# A restore can set a folder's time back, so two empty files enclose the time that it had.
# shellcheck disable=SC3013 # As above.
triggers_are_current() {
  predate_triggers "$bridge" "$executable" "$CARRYOVER_HOME/config.yaml" || return
  for owner in "$CARRYOVER_HOME/vault/global" "$CARRYOVER_HOME/vault/projects"/*; do
    traps=$owner/records/trap seen=$triggers/${owner##*/}
    case ${owner##*/} in *[!a-z0-9-]*) continue ;; esac
    [ -e "$traps" ] || continue
    [ "$triggers/valid" -nt "$traps" ] && [ -e "$seen.from" ] && [ -e "$seen.until" ] &&
      [ ! "$seen.from" -nt "$traps" ] && [ ! "$traps" -nt "$seen.until" ] || return
  done
  [ -e "$triggers/$event.txt" ]
}

# A stop must not miss a trap that was edited in place. Finding that edit takes a look at each
# trap's file, so only a call that may be about to run a shell command pays for it.
stops_are_current() {
  [ "$event" = pre-tool ] || return 0
  case $payload in *[Cc]ommand* | *cmd*) ;; *) [ -z "$paths" ] || return 0 ;; esac
  set +f
  for owner in "$CARRYOVER_HOME/vault/global" "$CARRYOVER_HOME/vault/projects"/*; do
    case ${owner##*/} in *[!a-z0-9-]*) continue ;; esac
    predate_triggers "$owner/records/trap"/* || return
  done
}

# Notes what a string under a key says. It fails if that has an escape, or is JSON in its turn.
note_value() {
  case $1 in
    transcript_path) transcript=$2 && return ;;
    tool_input | toolInput | toolArgs) return 1 ;;
    cwd | working_dir) [ "${cwd:=$2}" = "$2" ] || return ;;
    *[Pp]ath | *[Ff]ile) paths=$paths$2\" ;;
    *) return 0 ;;
  esac
  case $2 in *\\*) false ;; esac
}

# Walks the payload from quote to quote. It fails unless that is one whole object.
# shellcheck disable=SC2086 # Splitting is the point.
scan_payload() {
  IFS=\" place=between structure='' key=''
  set -- $payload
  [ $# -lt 2000 ] || return
  for piece do
    case $place in
      between)
        structure=$structure$piece place=first
        case $piece in *,* | *'{'* | *'['*) key='' ;; esac
        continue
        ;;
      first) if [ -z "$key" ]; then key=${piece:-none}; else note_value "$key" "$piece" || return; fi ;;
    esac
    # After an odd number of backslashes, a quote does not end the string.
    case .$piece in
      *[!\\] | *[!\\]\\\\) place=between ;;
      *[!\\]\\ | *[!\\]\\\\\\) place=further ;;
      *) return 1 ;;
    esac
  done
  IFS='{' && set -- .$structure. && opened=$#
  IFS='}' && set -- .$structure.
  [ "$place" = first ] && [ $# -gt 1 ] && [ $# = "$opened" ]
}

# A patch names its files in lines such as `*** Update File: a.ts`, each ended by an escaped newline.
scan_patch() {
  IFS=\\ path=''
  for piece in $payload; do
    case ${path:+after}$piece in aftern*) ;; after*) return 1 ;; esac
    case $piece in
      *'*** '*' File: '* | *'*** Move to: '*) path=${piece#*'*** '*: } paths=$paths$path\" ;;
      *) path='' ;;
    esac
    case $path in *\"* | [!!-~]* | *[!!-~]) return 1 ;; esac
  done
}

# Makes the paths absolute. It fails if one may lead elsewhere than it reads.
resolve_paths() {
  IFS=\"
  for path in $paths; do
    case $path in /*) ;; *) path=$cwd/${path#./} ;; esac
    case $path/ in [!/]* | *//* | */./* | */../*) return 1 ;; esac
    resolved="$resolved $path"
    while [ -n "$path" ]; do
      [ ! -L "$path" ] || return
      path=${path%/*}
    done
  done
}

# shellcheck disable=SC2086 # The second copy lacks quotes, which a shell takes out of a command.
lacks_words_of() {
  [ -s "$1" ] || return 0
  IFS=\"\'\\
  printf %s "$resolved$payload" $payload | LC_ALL=C grep -q -F -f "$1"
  [ $? = 1 ]
}

# A program that has a repair matters only beside its error.
lacks_second_word() {
  second=$triggers/$event-too.txt
  [ -s "$second" ] && lacks_words_of "$second" && [ -e "$second" ]
}

has_nothing_to_say() {
  cwd='' paths='' resolved='' transcript=''
  set -f
  # A letter that is written as an escape would hide a word.
  case $payload in *\\u00[2-7]*) return 1 ;; esac
  scan_payload || return
  if [ "$event" = pre-tool ]; then
    case $payload in *'Begin Patch'*) scan_patch || return ;; esac
    resolve_paths || return
  else
    [ -f "$transcript" ] || return
  fi
  lacks_words_of "$triggers/$event.txt" || lacks_second_word || return
  stops_are_current || ! export CARRYOVER_STALE_TRIGGERS=1 || return
  # For doctor, which sees no line in the journal.
  umask 077
  [ -e "$triggers/$event.txt" ] && true >"$CARRYOVER_HOME/state/journal/$host.gated"
}

# Fails if the executable is needed. What it has read of the input is then in `payload`.
is_quiet() {
  triggers_are_current || ! export CARRYOVER_STALE_TRIGGERS=1 || return
  # One read, because some hosts never close the pipe.
  payload=$(dd bs=65536 count=1 <&3)
  locale=${LC_ALL:-} LC_ALL=C
  has_nothing_to_say && return
  LC_ALL=$locale
  false
}

# Starts the executable in the background. The rest of the input is passed on as it comes.
start() {
  if [ -n "${payload:-}" ]; then
    ({ printf %s "$payload" && exec cat; } <&3 &) | "$executable" hook "$@" 3<&- &
  else
    "$executable" hook "$@" <&3 3<&- &
  fi
}

# Stock macOS has no `timeout`, so a sleep keeps the time. The output ends with a line that gives
# the outcome, and a blank one for a sed that reads ahead.
supervise() {
  sleep 1.3 >/dev/null 3<&- &
  timer=$!
  (
    start "$@"
    child=$!
    trap 'kill -KILL "$child"; exit' TERM
    # bash writes line by line, and sed may be gone before the last one.
    trap '' PIPE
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
ask() {
  reply=$(supervise "$@" | LC_ALL=C sed '/^carryover-exit /q')
}

print_reply() {
  case ${reply:-} in
    ?*'
carryover-exit 0') printf '%s' "${reply%?carryover-exit 0}" ;;
  esac
}

if has_gate; then
  # Each process costs a quiet call a tenth of its time, so the gate has a plainer timer of its own.
  sleep 1.3 >/dev/null 3<&- &
  limit=$!
  (
    is_quiet || ask "$@"
    trap '' TERM
    kill -KILL "$limit"
    print_reply
  ) &
  gate=$!
  if wait "$limit"; then kill "$gate"; else wait "$gate"; fi
else
  ask "$@"
  print_reply
fi
exit 0
