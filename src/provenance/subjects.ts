/** Reads commit messages, and compares their subjects with what sessions stored. */

/** The parts of a commit's message. */
interface CommitMessage {
  subject: string;
  body: string;
}

/** Normalises a subject: without case, spacing, quotes, escapes or a final `(#12)`. */
export function subjectKey(subject: string): string {
  return subject.toLowerCase().replace(/(?: \([#!]\d+\))+$/, "").replace(/[\\'"`]/g, "")
    .replace(/\s+/g, " ").trim();
}

/** Returns the key of the commit that a `fixup!` commit will be folded into, or else `key`. */
export const withoutFixupPrefix = (key: string): string =>
  key.replace(/^(?:fixup|squash|amend)! /, "");

/** A subject such as "wip" or "fix tests" recurs, and so identifies no commit by itself. */
export const isDistinctive = (key: string): boolean => key.length >= 24;

/** Matches the first line of the value of `-m` or `--title`, or of a heredoc or here-string. */
const MESSAGE_ARGUMENT =
  /(?:\s-[a-z]*[mt]|\s--(?:message|title))[ =]*(?:"(?!\$\()((?:`"(?=.*")|""|[^"\\\n]|\\.)+)|\$?'((?:'\\''|''|[^'\n])+))|(?:<<-? *['"]?\w+['"]?.*|@['"]\r?)\n\s*(.+)/g;

/**
 * Returns the keys of the subjects and titles that a command states. `git commit -m "Fix it"` gives
 * `fix it`. Unlike capture, this reads commands of any tool, and commands that never ended.
 */
export function subjectKeysIn(command: string): string[] {
  return [...command.matchAll(MESSAGE_ARGUMENT)]
    .map((match) => subjectKey(match.slice(1).find(Boolean) ?? ""));
}

/** Returns the number of the pull request that a squash or merge commit names. */
export function pullRequestNumber({ subject, body }: CommitMessage): string | undefined {
  const match = /\([#!](\d+)\)$|^Merge pull request #(\d+)|^Merged PR (\d+)|\(pull request #(\d+)\)/
    .exec(subject) ?? /^See merge request \S*!(\d+)$/m.exec(body);
  return match?.slice(1).find(Boolean);
}

/**
 * Returns the keys of the subjects that a squash may list: each line of the body, with or without a
 * bullet, or the indented subjects that `git merge --squash` writes.
 */
export function squashedSubjectKeys({ subject, body }: CommitMessage): Set<string> {
  const pattern = /^Squashed commit/.test(subject)
    ? /^Date: .*\n\n {4}(.+)/gm
    : /^(?:[*-] )?(.+)/gm;
  return new Set([...body.matchAll(pattern)].map(([, line = ""]) => subjectKey(line)));
}
