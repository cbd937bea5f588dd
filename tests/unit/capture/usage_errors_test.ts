import assert from "node:assert/strict";
import { findError } from "../../../src/text/commands/error_line.ts";
import { judgeUsage, usageTraitsOf } from "../../../src/text/commands/outcome.ts";
import { readCommandLine } from "../../../src/text/commands/shell.ts";
import { steps, storyOf } from "../../support/story.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const { fail, run } = steps;
const errorOf = (command, output) =>
  judgeUsage(usageTraitsOf(readCommandLine(command)), true, output)?.error;

Deno.test("a usage error is found although the exit status is hidden", () => {
  const errors = {
    "gh pr diff 7 --stat 2>&1 | head": "unknown flag: --stat",
    "gh run list -z || true": "unknown shorthand flag: 'z' in -z",
    "gh pr view --json state,merged; echo done": 'Unknown JSON field: "merged"',
    "gh pr show | cat": 'unknown command "show" for "gh pr"',
    "git log --no-stat | head": "fatal: unrecognized argument: --no-stat",
    "git gc --dry-run; ls": "error: unknown option `dry-run'",
    "git stats | head": "git: 'stats' is not a git command. See 'git --help'.",
    "ls -laZ | head": "ls: illegal option -- Z",
    "grep --colour-me x a | head": "grep: unrecognized option '--colour-me'",
    "find . -printf %p | head": "find: -printf: unknown primary or operator",
    "curl --jsn localhost | tail": "curl: option --jsn: is unknown",
    "go vet -fast ./... | tail": "flag provided but not defined: -fast",
    "go tset | tail": "go tset: unknown command",
    "cargo nextest run | tail": "error: no such command: `nextest`",
    "cargo tree --deep | tail": "error: unexpected argument '--deep' found",
    "python -m pytest --cov | tail": "__main__.py: error: unrecognized arguments: --cov",
    "pip list --old | tail": "no such option: --old",
    "node --fast a.js | tail": "node: bad option: --fast",
    "npx tsc --fast | tail": "error TS5023: Unknown compiler option '--fast'.",
    "npm tset | tail": 'Unknown command: "tset"',
    "mvn --fast test | tail": "Unable to parse command line options: Unrecognized option: --fast",
    "./gradlew test --fast | tail": "> Unknown command-line option '--fast'.",
    "php artisan test --fast | tail": 'The "--fast" option does not exist.',
    "dotnet build --fast | tail": "Unrecognized command or argument '--fast'.",
    "flutter test --fast | tail": 'Could not find an option named "fast".',
    "jq . a.json | head": "bash: line 1: jq: command not found",
    "rg x | head": "zsh:1: command not found: rg",
    "tree; ls": "sh: 1: tree: not found",
  };
  const missed = Object.entries(errors).filter(([command, error]) =>
    errorOf(command, `before\n${error}\nUsage: …`) !== error
  );
  assert.deepEqual(missed, []);
});

Deno.test("output that only quotes a usage error has none", () => {
  const outputs = {
    "cat ci.log | tail": "unknown flag: --stat\nbash: jq: command not found",
    "tail -n 5 ci.log; ls": "sort: invalid option -- 'n'",
    "grep -rh 'unknown flag: --stat' logs | head": "unknown flag: --stat",
    "grep -rn -e --stat logs | head": "logs/a.log:3:unknown flag: --stat",
    "git log --stat | head": "    unknown flag: --stat",
    "git diff --stat -p | head": "+unknown flag: --stat\n unknown flag: --stat",
    "echo 'unknown flag: --stat'; git diff --stat": "unknown flag: --stat",
    "cat notes.md; echo jq | head": "bash: jq: command not found",
    "go test -v ./... | tail": "Error: unknown shorthand flag: 'v' in -v\nok  \tshop\t0.1s",
    "gh pr diff --stat": "unknown flag: --stat",
  };
  assert.deepEqual(Object.entries(outputs).filter((pair) => errorOf(...pair)), []);
});

scenario(
  "search finds a look-up's usage error, which leaves the work's result alone",
  async (world) => {
    const story = await storyOf(world);
    await story.session([
      "Review the pull request for the invoices page",
      fail("pnpm test", "TypeError: total is undefined"),
      run("gh pr diff 7 --stat 2>&1 | tail -5", "unknown flag: --stat\n\nUsage:  gh pr diff"),
      run("pnpm test; gh pr view --json merged | cat", 'Unknown JSON field: "merged"'),
    ]);
    includes(await story.text("search", { query: "unknown flag" }), "From: gh pr diff 7 --stat");
    includes(await story.text("search", { query: "JSON field" }), "(error)", "merged");
    excludes(await story.brief(), "Last failed command", "stopped]");
  },
);

Deno.test("rustc's error line is preferred to its carets", () => {
  const header = "error[E0425]: cannot find value `x` in this scope";
  const detail = " --> src/main.rs:2:5\n  |\n2 |     x\n  |     ^ not found in this scope\n";
  const summary = "error: could not compile `shop` due to 1 previous error";
  const footer =
    `For more information about this error, try \`rustc --explain E0425\`.\n${summary}`;
  for (const prefix of ["", "12:", "#8 3.1 ", "web-1  | "]) {
    assert.equal(findError(`${prefix}${header}\n${detail}${footer}`).line, header);
  }
  assert.equal(findError(detail + footer).line, summary);
});
