/** What came of a shell line. With the parser behind it, this is the part that hooks load on demand. */
import { type CommandLine, LOOK_UPS, programAt } from "./commands.ts";
import { findError } from "./error_line.ts";

export { commitSubjects, readCommandLine } from "./commands.ts";

/** Whether a line that does some work passed, given what the host says; and if not, why. */
export function judge(
  { masks, endsInLookUp }: { masks?: boolean; endsInLookUp?: boolean },
  passed: boolean,
  output: string,
): { ok: boolean; error?: string } {
  if (passed && !masks) return { ok: true };
  const { line, isSure } = findError(output);
  const isLookUps = LOOK_UPS.has(/^(\w+): /.exec(line ?? "")?.[1] ?? "") &&
    !/^cd: /.test(line ?? "");
  // `grep` exits with 1 when it finds nothing, and that is then the status of the whole line.
  const foundNothing = masks && endsInLookUp && !/^Exit code:? (?!1\b)/.test(output);
  const ok = passed || foundNothing ? !isSure : !!endsInLookUp && isLookUps;
  return { ok, error: ok ? undefined : line };
}

/** Whether a line starts a test, build or other check with `&`, and ends without waiting for it. */
export function leavesCheckRunning({ steps, jobs }: CommandLine): boolean {
  return jobs.some(({ check, step }) => check && step.detached) &&
    !steps.some(({ words }) => words[0] === "wait");
}

/**
 * The subjects of the commits that a line made. Git confirms each, which settles it where a later
 * step failed. With `mayQuote`, its words stand in for a subject that the line did not give.
 */
export function commitsMade(
  subjects: string[],
  passed: boolean,
  output: string,
  mayQuote: boolean,
): string[] {
  const confirmed = [...output.matchAll(/^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] (.+)/gm)]
    .map(([, subject = ""]) => subject);
  if (confirmed.length === 0) {
    return passed && !/nothing (?:added )?to commit|no changes added/.test(output)
      ? subjects.filter(Boolean)
      : [];
  }
  return confirmed.map((subject, at) => subjects[at] || (mayQuote ? subject : "")).filter(Boolean);
}

/**
 * The branch that a line switches this checkout to. It is empty where only git's output can tell:
 * `git checkout x` may name a file. It is undefined for a line that switches nothing, or that may
 * work in another repository.
 */
export function branchSwitchedTo({ steps }: CommandLine): string | undefined {
  let branch: string | undefined;
  for (const { words } of steps) {
    if (/^(?:cd|pushd)$/.test(words[0] ?? "") && /^[/~$]|\.\./.test(words[1] ?? "~")) break;
    const [program, verb, ...rest] = words.slice(programAt(words));
    if (program === "gh" && verb === "pr" && rest[0] === "checkout") branch = "";
    if (program !== "git" || (verb !== "switch" && verb !== "checkout")) continue;
    const created = rest.findIndex((word) => /^-q?[bBcC]$|^--create$/.test(word));
    const name = created >= 0
      ? rest[created + 1]
      : verb === "switch" && rest.every((word) => /^(?:-q|[^-].*)$/.test(word)) && rest.at(-1);
    branch = name && /^\w[\w./-]*$/.test(name) ? name : "";
  }
  return branch;
}

/** The last branch that git says it has switched to. */
export function branchConfirmed(output: string): string | undefined {
  return [...output.matchAll(/^Switched to (?:a new |and reset )?branch '(\S+)'/gm)].at(-1)?.[1];
}
