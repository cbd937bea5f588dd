import assert from "node:assert/strict";
import * as fc from "fast-check";
import { plainSteps } from "../../../src/text/commands/plain_line.ts";
import { parseShellSteps } from "../../../src/text/commands/shell.ts";
import { seeded } from "../../support/property.ts";

const withoutUnset = (steps) => JSON.parse(JSON.stringify(steps));

function assertSameAsParser(line, shell) {
  const steps = plainSteps(line, shell);
  if (steps) assert.deepEqual(withoutUnset(steps), withoutUnset(parseShellSteps(line, shell)));
  return !!steps;
}

Deno.test("everyday lines are split without the shell parser", () => {
  for (
    const line of [
      "npm test | tail",
      "cd app && cargo test --features=a,b 2>&1 | tail -n 20",
      `git commit -m "Don't wait; say | why" && git push || echo 'it "failed"'`,
      "make >out.log 2>/dev/null; grep -c FAIL *.log",
    ]
  ) assert.ok(assertSameAsParser(line), line);
});

const PLAIN_PIECES = [
  ...["npm", "test", "git", "-m", "./a.ts", "~/x", "*.ts", "a=b", "1", "2", "@a/b", "%", "a:b,c+"],
  ...["'a b'", `"it's"`, `'"'`, '""', "'a;b|c'", '"é # ! {a,b} (x)"', "'$x \\ `y`'"],
  ...[" && ", " || ", " | ", "; ", " 2>&1", " > ", " 2>", " >> "],
];
const OTHER_PIECES = [
  ..."&;|<>()[]{}!#$`\\'\"\n\t\r\0?^",
  ...["&&", "||", "|&", ";;", "&>", ">&", ">|", "2>&1", "1>", "<<", '"$x"', '"a\\"b"', "A=1"],
  ..."if then fi for do in case time coproc function export declare eval let".split(" "),
  ...["bash -c 'a | b'", "/bin/sh -c a", "pwsh -c a", "CMD.exe /c a", "c'md' /c a", "iex 'a'"],
  ...["Get-Item", "start"],
];

Deno.test("a line that is split without the shell parser has the parser's steps", () => {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...PLAIN_PIECES), weight: 8 },
    fc.constantFrom(...OTHER_PIECES),
  );
  const pieces = fc.array(fc.tuple(piece, fc.constantFrom(" ", " ", "")), { maxLength: 9 });
  const shells = fc.constantFrom(undefined, undefined, undefined, "posix", "windows", "powershell");
  let plainCount = 0;
  fc.assert(
    fc.property(pieces, shells, (parts, shell) => {
      if (assertSameAsParser(parts.flat().join(""), shell)) plainCount++;
    }),
    seeded(20_000),
  );
  assert.ok(plainCount > 1000, `only ${plainCount} lines were plain`);
});
