#!/bin/sh
# Starts one hook of the plugin: sh hook.sh EVENT --host ID. It exits 0 whatever happens.
exec 2>/dev/null
bridge=${CARRYOVER_HOME:-${HOME:-}/.carryover}/bin/carryover-hook
# Hosts started from a desktop have a bare PATH.
folders="${PATH:-}:/usr/bin:/bin:${HOME:-}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin:"
# A relative or empty entry would find a repository's own programs.
absolute=''
while [ -n "$folders" ]; do
  case $folders in /*) absolute=$absolute:${folders%%:*} ;; esac
  folders=${folders#*:}
done
PATH=${absolute#:}

has_executable() {
  command -v carryover >/dev/null ||
    [ -x "$(sed -n "s/^executable='\{0,1\}\([^']*\)'\{0,1\}\$/\1/p" "$bridge")" ]
}

if [ "${1:-}" = session-start ] && [ "${CARRYOVER_OFF:-}" != 1 ] && ! has_executable; then
  notice="The carryover plugin needs the carryover executable, and found none. Get it from the \
releases of the repository that was added as a marketplace, or run 'npx -y deno task setup' in a \
clone of it (docs/install.md). Then start a new session."
  # The host keeps this folder for the plugin. Of sessions that start together, one makes the mark.
  data=${CLAUDE_PLUGIN_DATA:-}
  # Not every front shows the person a hook's message, so the model is told too.
  mkdir -p "$data" && mkdir "$data/told-how-to-install" &&
    printf '{"systemMessage":"%s","hookSpecificOutput":{%s,"additionalContext":"%s"}}\n' \
      "$notice" '"hookEventName":"SessionStart"' "$notice"
elif [ -x "$bridge" ]; then
  "$bridge" "$@"
else
  # The MCP server writes the bridge when the plugin first starts it.
  carryover hook "$@"
fi
exit 0
