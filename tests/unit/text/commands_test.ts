import assert from "node:assert/strict";
import { commandMatcherFor } from "../../../src/text/commands/command_patterns.ts";
import { readCommandLine } from "../../../src/text/commands/shell.ts";
import { findError } from "../../../src/text/commands/error_line.ts";
import { classifyMessage } from "../../../src/text/messages/classify.ts";
import { cueOf } from "../../../src/text/commands/cue.ts";

Deno.test("a line's jobs are its programs and verbs, however it is dressed", () => {
  const lines = {
    "cd web && CI=1 timeout 60 pnpm --filter web run test -- -t x 2>&1 | tail": "pnpm test: test",
    "python3 -m pytest -q": "pytest: test",
    "poetry run mypy src": "mypy: type-check",
    "python manage.py test shop": "python manage.py test: test",
    "./mvnw clean test": "mvnw test: test",
    "./gradlew :app:testDebugUnitTest": "gradlew :app:testdebugunittest: test",
    "docker compose exec web bundle exec rspec": "rspec: test",
    "php artisan test": "php artisan test: test",
    "cargo +nightly clippy": "cargo clippy: lint",
    "./mvnw -q -pl api verify": "mvnw verify: check",
    "xcodebuild -scheme App -destination 'platform=macOS' test": "xcodebuild test: test",
    "nix develop -c cargo test": "cargo test: test",
    "node --test": "node test: test",
    "make check": "make check: check",
    "npm ci": "npm ci: undefined",
    "git add . && git commit -m 'run npm test'": "git commit: undefined",
    "git log | grep test; gh api repos/a/b": "",
  };
  for (const [line, expected] of Object.entries(lines)) {
    const jobs = readCommandLine(line).jobs.map(({ key, check }) => `${key}: ${check}`);
    assert.equal(jobs.join(), expected, line);
  }
});

Deno.test("a pattern matches a command that a line runs, and no quoted text", () => {
  const patterns = {
    "pnpm db:migrate": {
      yes: [
        "cd api && pnpm db:migrate --to 12",
        "DB=x timeout 9 pnpm --filter api run db:migrate | tail",
        "if true; then /usr/bin/pnpm 'db:migrate'; fi",
        'bash -lc "pnpm db:migrate"',
        'echo "$(pnpm db:migrate)"',
      ],
      no: [
        'git commit -m "run pnpm db:migrate first"',
        "echo pnpm db:migrate",
        "pnpm db:migrate:status",
        "pnpm test db:migrate",
        "ls # pnpm db:migrate",
        "cat <<'EOF'\npnpm db:migrate\nEOF",
      ],
    },
    "git push --force*": {
      yes: ["git -C api push origin main --force-with-lease"],
      no: ["git push", "git commit -m push --force"],
    },
    "rm -rf": { yes: ["sudo rm -fr x", "rm -r -f x", "ls | xargs rm -rf"], no: ["rm -f x"] },
    "kubectl delete": { yes: ["kubectl -n prod delete pod x"], no: ["kubectl get delete"] },
    "npm run db:*": { yes: ["npm run db:seed"], no: ["npm run test"] },
    "deploy.sh": { yes: ["./scripts/deploy.sh prod", "bash deploy.sh"], no: ["cat deploy.sh"] },
    "npm": { yes: ["npm i"], no: ["pnpm i", "grep npm x"] },
  };
  for (const [pattern, { yes, no }] of Object.entries(patterns)) {
    assert.deepEqual(
      [...yes, ...no].filter((line) => commandMatcherFor(line)(pattern)),
      yes,
      pattern,
    );
    assert.deepEqual(yes.filter((line) => !line.includes(cueOf(pattern))), [], pattern);
  }
});

Deno.test("the error line names the cause", () => {
  const outputs = {
    "Traceback (most recent call last):\nKeyError: 'a'\nValueError: bad": "ValueError: bad",
    "> tsc\nsrc/a.ts(3,1): error TS2304: No name\nFound 1 error.":
      "src/a.ts(3,1): error TS2304: No name",
    "a.go:3:1: x is unused (unused)\n1 issues:": "a.go:3:1: x is unused (unused)",
    "a_test.go:9: started\n--- FAIL: TestTax (0.1s)\nFAIL": "--- FAIL: TestTax (0.1s)",
    [`invalid input is refused\n${"fine\n".repeat(40)}Upload failed`]: "Upload failed",
  };
  for (const [output, line] of Object.entries(outputs)) assert.equal(findError(output).line, line);
});

Deno.test("a failure that a pipe hid is known by its runner's last words", () => {
  const failed = [
    "3 examples, 1 failure",
    "3 runs, 3 assertions, 0 failures, 1 errors",
    "Failed!  - Failed: 1, Passed: 3",
    "00:03 +3 -1: Some tests failed.",
    "** TEST FAILED **",
    "/usr/bin/python3: No module named pytest",
    "e: file:///a/B.kt:3:4 Unresolved reference: x",
  ];
  const passed = [
    "Error: expected\n3 examples, 0 failures",
    "Error: expected\nPassed!  - Failed: 0",
  ];
  assert.deepEqual(
    [...failed, ...passed].filter((output) => findError(output).provesFailure),
    failed,
  );
});

Deno.test("assent and housekeeping are filler in any language, and a subject is a request", () => {
  const filler =
    "yes|ok, commit this and push|carry on|sí, continúa|ja, mach weiter|да, продолжай|好的，继续|続けて";
  const requests =
    "Fix the login redirect|Añade exportación CSV a las facturas|给发票页面添加导出功能|rename getUser";
  assert.deepEqual(
    filler.split("|").filter((text) => classifyMessage(text).grade !== "filler"),
    [],
  );
  assert.deepEqual(
    requests.split("|").filter((text) => classifyMessage(text).grade !== "request"),
    [],
  );
});
