#!/bin/sh
# {{stamp}}
# shellcheck disable=SC2141 # The backslash in IFS is intended.
# The bridge: the script at a stable path that agent hosts call as `carryover-hook EVENT --host
# HOST`, with a JSON payload on stdin. It runs the executable. Even if the executable fails or
# hangs, the bridge exits 0 within 1.5 s, and prints either the whole reply or nothing.
exec 2>/dev/null
# With hooks off, skip tool hooks. Other hooks still run, to record that these turns must not be
# captured.
case ${CARRYOVER_OFF:-}:${1:-} in 1:pre-tool | 1:post-tool) exit 0 ;; esac
# The runtime cannot start in a folder that has been deleted.
cd "${PWD:-/}" || cd / || exit 0
CARRYOVER_HOME='{{home}}'
executable='{{executable}}'
# Hosts that were started from a desktop have a minimal PATH.
PATH="${PATH:-/usr/bin}:/usr/bin:/bin"
# A relative or empty entry would find a repository's own programs.
case :$PATH in *:[!/]*)
  folders=$PATH: absolute=''
  while [ -n "$folders" ]; do
    case $folders in /*) absolute=$absolute:${folders%%:*} ;; esac
    folders=${folders#*:}
  done
  PATH=${absolute#:}
  ;;
esac
export CARRYOVER_HOME PATH
if [ ! -x "$executable" ]; then
  executable=$(
    PATH="$PATH:${HOME:-}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin"
    command -v carryover
  )
  case $executable in /*) ;; *) exit 0 ;; esac
fi
# Keep stdin as descriptor 3, because a background job's stdin is /dev/null.
exec 3<&0

# The prefilter. Most tool calls concern no trap and no lesson, so the executable need not start.
# The executable writes word lists such that every relevant call contains a listed word: see
# src/events/prefilter/word_lists.ts. A check that fails, or is unsure, starts the executable.
word_lists=$CARRYOVER_HOME/state/cache/_triggers
bridge=$0 event=${1:-} host=${3:-}
unset payload reply text unquoted CARRYOVER_STALE_TRIGGERS

# Succeeds if this hook may be prefiltered. Some hosts need every post-tool hook, for capture or to
# deliver the brief. Some of those run another host's hooks, and are recognised only by an
# environment variable.
has_prefilter() {
  case $host in '' | *[!a-z0-9-]*) return 1 ;; esac
  borrower="{{borrowerVariables}}"
  case $event:' {{prefilteredAfterTool}} ' in
    pre-tool:*) ;;
    post-tool:*" $host "*) [ -z "$borrower" ] ;;
    *) false ;;
  esac
}

# Succeeds if these files, and all files in these folders, are older than the word lists. Each file
# is checked because an edit in place does not change the folder's mtime.
# shellcheck disable=SC3013 # Every sh has -nt, and without it the executable would start.
older_than_word_lists() {
  for input do
    [ "$word_lists/valid" -nt "$input" ] || [ ! -e "$input" ] || return
    case $input in *.md) continue ;; esac
    if [ -d "$input" ] && [ ! -L "$input" ]; then older_than_word_lists "$input"/* || return; fi
  done
}

# Succeeds if the word lists are up to date. A restore can set a trap folder's mtime back, so the
# mtime must also still lie between the mtimes of the marker files `.from` and `.until`.
# shellcheck disable=SC3013 # As above.
word_lists_are_current() {
  older_than_word_lists "$bridge" "$executable" "$CARRYOVER_HOME/config.yaml" || return
  for owner in "$CARRYOVER_HOME/vault/global" "$CARRYOVER_HOME/vault/projects"/*; do
    traps=$owner/records/trap marker=$word_lists/${owner##*/}
    case ${owner##*/} in *[!a-z0-9-]*) continue ;; esac
    [ -e "$traps" ] || continue
    [ "$word_lists/valid" -nt "$traps" ] && [ -e "$marker.from" ] && [ -e "$marker.until" ] &&
      [ ! "$marker.from" -nt "$traps" ] && [ ! "$traps" -nt "$marker.until" ] || return
  done
  [ -e "$word_lists/$event.txt" ]
}

# A `stop` trap must not be missed, but `trap_files_are_unchanged` checks every trap file, so it
# only runs before a call that may be a shell command.
needs_trap_file_check() {
  [ "$event" = pre-tool ] || return
  case $payload in *[Cc]ommand* | *cmd*) ;; *) [ -z "$paths" ] ;; esac
}

# Fails if a trap was edited in place since the word lists were written.
trap_files_are_unchanged() {
  set +f
  for owner in "$CARRYOVER_HOME/vault/global" "$CARRYOVER_HOME/vault/projects"/*; do
    case ${owner##*/} in *[!a-z0-9-]*) continue ;; esac
    older_than_word_lists "$owner/records/trap"/* || return
  done
}

# Records a JSON string value ($2) if its key ($1) names the transcript, the working directory or a
# path. Fails if a working directory or path contains an escape, or if the tool's input is JSON
# inside a string. The list in `paths` is separated by double quotes.
record_value() {
  case $1 in
    transcript_path) transcript=$2 && return ;;
    tool_input | toolInput | toolArgs) return 1 ;;
    cwd | working_dir) [ "${cwd:=$2}" = "$2" ] || return ;;
    *[Pp]ath | *[Ff]ile) paths=$paths$2\" ;;
    *) return 0 ;;
  esac
  case $2 in *\\*) false ;; esac
}

# Splits the payload at double quotes, and passes each string value to record_value. Fails unless
# the payload is one complete object. `position` says where the next piece lies: outside strings, at
# the start of a string, or in a string after an escaped quote.
# shellcheck disable=SC2086 # Word splitting is intended.
scan_payload() {
  IFS=\" position=outside structure='' key=''
  set -- $payload
  [ $# -lt 2000 ] || return
  for piece do
    case $position in
      outside)
        structure=$structure$piece position=string_start
        case $piece in *,* | *'{'* | *'['*) key='' ;; esac
        continue
        ;;
      string_start) if [ -z "$key" ]; then key=${piece:-none}; else record_value "$key" "$piece" || return; fi ;;
    esac
    # After an odd number of backslashes, a quote does not end the string.
    case .$piece in
      *[!\\] | *[!\\]\\\\) position=outside ;;
      *[!\\]\\ | *[!\\]\\\\\\) position=in_string ;;
      *) return 1 ;;
    esac
  done
  IFS='{' && set -- .$structure. && opened=$#
  IFS='}' && set -- .$structure.
  [ "$position" = string_start ] && [ $# -gt 1 ] && [ $# = "$opened" ]
}

# Adds the files that a patch names to `paths`. They are in lines such as `*** Update File: a.ts`,
# each of which ends with an escaped newline.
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

# A parent repository's traps name a submodule's files by their paths in its first work tree. If the
# folder $1 is a linked worktree, adds the path that the file $2 has there to `resolved`. Fails if
# the git folder lies in a parent's `modules`, whose path does not show where that work tree is.
add_path_in_first_work_tree() {
  [ -f "$1/.git" ] || return 0
  read -r git_folder <"$1/.git"
  case $git_folder in
    */modules/*/worktrees/*) return 1 ;;
    */.git/worktrees/*) resolved="$resolved ${git_folder%/.git/worktrees/*}${2#"$1"}" ;;
  esac
}

# Makes the paths absolute, in `resolved`. Fails if a path is empty, or contains `.`, `..`, `//` or
# a symlink.
resolve_paths() {
  case \"$paths in *\"\"*) return 1 ;; esac
  IFS=\"
  # zsh would find an empty path after the last separator.
  for path in ${paths%\"}; do
    case $path in /*) ;; *) path=$cwd/${path#./} ;; esac
    case $path/ in [!/]* | *//* | */./* | */../*) return 1 ;; esac
    resolved="$resolved $path" file=$path
    while [ -n "$path" ]; do
      [ ! -L "$path" ] && add_path_in_first_work_tree "$path" "$file" || return
      path=${path%/*}
    done
  done
}

# Succeeds if neither `text` nor `unquoted` contains a word from the list named $1. Starting grep
# takes longer than searching a short text, so the list's quick test goes first. That file has only
# `case` statements, and sets `lacks_words` when it is sure: see prefilter/shell_patterns.ts.
# shellcheck disable=SC1090,SC3013 # The executable writes the quick test. Every sh has -nt.
lacks_words_of() {
  list=$word_lists/$1 lacks_words=''
  [ -s "$list.txt" ] || return 0
  [ "$word_lists/valid" -nt "$list.sh" ] || command . "$list.sh"
  [ -z "$lacks_words" ] || return 0
  printf %s "$text$unquoted" | LC_ALL=C grep -q -i -F -f "$list.txt"
  [ $? = 1 ]
}

# After a command, a word from the second list is needed too: a failing program matters only
# together with its known error. Succeeds if the payload has no word from that list.
lacks_second_word() {
  second_list=$word_lists/$event-too.txt
  [ -s "$second_list" ] && lacks_words_of "$event-too" && [ -e "$second_list" ]
}

# Succeeds if the payload and the resolved paths lack the words that a reminder needs. The payload
# is also searched without quotes and escape characters, which a shell removes from a command.
# shellcheck disable=SC2086 # Splitting removes those characters.
lacks_needed_words() {
  IFS=\"\'\`^\\
  set -- $payload
  IFS=''
  text=$resolved$payload unquoted="$resolved$*"
  lacks_words_of "$event" || lacks_second_word
}

# Records the skipped call for `carryover doctor`, because it leaves no entry in the journal. Fails
# if the word lists have been deleted in the meantime.
record_skipped_call() {
  umask 077
  [ -e "$word_lists/$event.txt" ] && true >"$CARRYOVER_HOME/state/journal/$host.gated"
}

# Succeeds if the payload can get no reminder.
payload_is_irrelevant() {
  cwd='' paths='' resolved='' transcript=''
  set -f
  # A printable character written as a \u escape could hide a word.
  case $payload in *\\u00[2-7]*) return 1 ;; esac
  scan_payload || return
  if [ "$event" = pre-tool ]; then
    case $payload in *'Begin Patch'*) scan_patch || return ;; esac
    resolve_paths || return
  else
    [ -f "$transcript" ] || return
  fi
  lacks_needed_words || return
  ! needs_trap_file_check || trap_files_are_unchanged || ! export CARRYOVER_STALE_TRIGGERS=1 ||
    return
  record_skipped_call
}

# Succeeds if no trap names a file or a command, so that no payload can get a reminder before a
# tool. This waits for no input, and so needs no timer. The list is tested again at the end, in case
# it was being rebuilt.
no_call_is_relevant() {
  [ "$event" = pre-tool ] && [ ! -s "$word_lists/$event.txt" ] && [ ! -t 0 ] &&
    word_lists_are_current && trap_files_are_unchanged && record_skipped_call &&
    [ ! -s "$word_lists/$event.txt" ]
}

# Succeeds if the executable is not needed. Any input that was read is left in `payload`.
can_skip_executable() {
  word_lists_are_current || ! export CARRYOVER_STALE_TRIGGERS=1 || return
  # Read only once, because some hosts never close the pipe.
  payload=$(dd bs=65536 count=1 <&3)
  locale=${LC_ALL:-} LC_ALL=C
  payload_is_irrelevant && return
  LC_ALL=$locale
  false
}

# Starts the executable in the background, with `payload` and then the rest of stdin as its input.
start_executable() {
  if [ -n "${payload:-}" ]; then
    ({ printf %s "$payload" && exec cat; } <&3 &) | "$executable" hook "$@" 3<&- &
  else
    "$executable" hook "$@" <&3 3<&- &
  fi
}

# Runs the executable with a timeout. Stock macOS has no `timeout` command, so `sleep` is the timer.
# The output ends with a `carryover-exit STATUS` line, and a blank line for versions of sed that
# read ahead.
run_with_timeout() {
  sleep 1.3 >/dev/null 3<&- &
  timer=$!
  (
    start_executable "$@"
    child=$!
    trap 'kill -KILL "$child"; exit' TERM
    # bash writes line by line, and sed may exit before the last line.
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

# Puts the executable's output into `reply`. sed stops at the status line, even if a child process
# of the executable still holds the pipe open.
get_reply() {
  reply=$(run_with_timeout "$@" | LC_ALL=C sed '/^carryover-exit /q')
}

# Prints the reply without its status line, and only if the executable exited with 0.
print_reply() {
  case ${reply:-} in
    ?*'
carryover-exit 0') printf '%s' "${reply%?carryover-exit 0}" ;;
  esac
}

if ! has_prefilter; then
  get_reply "$@"
  print_reply
elif no_call_is_relevant; then
  # A host reports an error if nothing reads the payload.
  cat <&3 >/dev/null &
else
  # Each extra process adds a tenth to the time of a skipped call, so the prefilter uses a simpler
  # timer.
  sleep 1.3 >/dev/null 3<&- &
  prefilter_timer=$!
  (
    can_skip_executable || get_reply "$@"
    trap '' TERM
    kill -KILL "$prefilter_timer"
    print_reply
  ) &
  prefilter_job=$!
  if wait "$prefilter_timer"; then kill "$prefilter_job"; else wait "$prefilter_job"; fi
fi
exit 0
