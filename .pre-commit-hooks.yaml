- id: carryover-guard
  name: carryover guard
  description: Keeps agents' memory files and pasted briefs out of commits. Needs carryover on PATH.
  entry: sh -c 'command -v carryover >/dev/null || { echo "carryover is missing, so the guard allows this commit" >&2; exit 0; }; carryover guard check'
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
