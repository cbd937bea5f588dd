#!/bin/sh
# {{stamp}}
# The pre-commit guard. Only a real match stops a commit: any other failure warns and allows.
# The pre-commit guard, which keeps memory files out of a repository's commits. It checks the files
# given as arguments, or else the staged files. Only a match stops the commit: on any other failure
# the guard prints a warning and allows the commit.
[ "${SKIP_MEMO_HOOK:-}" = 1 ] && exit 0
CARRYOVER_HOME='{{home}}'
executable='{{executable}}'
export CARRYOVER_HOME
[ -x "$executable" ] || executable=$(command -v carryover)
# A relative path would name a program in the repository.
case $executable in
  /* | ?:/*) ;;
  *)
    echo "carryover: the executable is missing, so the guard allows this commit" >&2
    exit 0
    ;;
esac
report=$("$executable" guard check -- "$@" 2>&1 </dev/null) && exit 0
case $report in
  *"carryover guard: refusing"*)
    printf '%s\n' "$report" >&2
    exit 1
    ;;
esac
printf 'carryover: the guard could not run, so it allows this commit: %s\n' "$report" >&2
exit 0
