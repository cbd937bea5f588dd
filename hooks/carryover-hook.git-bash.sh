#!/bin/sh
# {{stamp}}
# The bridge for Git Bash on Windows, which a project's committed hook commands call. It starts no
# other process, since each one is slow there, and so relies on the executable's own deadline.
exec 2>/dev/null
CARRYOVER_HOME='{{home}}'
executable='{{executable}}'
export CARRYOVER_HOME
case $executable in */*) "$executable" hook "$@" ;; esac
exit 0
