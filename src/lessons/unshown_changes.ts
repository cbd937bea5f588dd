/**
 * Finds the steps of a shell line that may change something and have no `CommandForm`. Such a step
 * may be what got past an error, so no other step may get the credit.
 *
 * For example, `cp .env.example .env && npm ci` has only the form `npm ci`, and a `psql` with a
 * password has no form at all.
 */
import { checksum } from "../system/hash.ts";
import type { Job } from "../text/commands/commands.ts";
import { type FileRedirect, readCommandLine, type ShellStep } from "../text/commands/shell.ts";
import type { ShellHint } from "../text/commands/shell_hint.ts";
import type { CommandForm } from "./command_forms.ts";
import { isPreparation } from "./fixes.ts";
import { isSetup } from "./shell_state.ts";

export interface UnshownChange {
  /** How many of the line's forms come before the step. */
  position: number;
  fingerprint: string;
}

/** The ways in which programs that usually only read can change something. */
const CHANGING_LOOK_UP =
  /^(?:sudo )?(?:(?:sed|yq|perl) (?:.* )?(?:-\w*i|--in-?place)|find .* -(?:delete|exec (?!grep|cat|ls|wc|head))|xargs (?:-\S+ )*(?:rm|mv|sed|kill|chmod)\b|p?kill|Stop-[Pp]rocess|\S+ config (?:set|delete|unset|(?:--\w+ )*[\w-]+\.\S+ \S))/;
/** Calls by which an inline script of Python, Node or Ruby writes, deletes or starts programs. */
const CHANGING_CALL =
  /\b(?:write_?\w*|rm(?:tree|dir|sync|_rf?)?|remove|unlink\w*|rename\w*|copy\w*|mkdir\w*|makedirs|system|subprocess|exec\w*|spawn\w*)[.(]|open\([^)]*, *["'][wa]/i;
const THROWAWAY_FILE = /^\/(?:dev|(?:private\/)?tmp|var\/folders)\/|\.(?:log|out)$/;

const writesFile = ({ operator, file }: FileRedirect): boolean =>
  operator.includes(">") && !THROWAWAY_FILE.test(file);

/** Returns whether a step that has no form may change files, settings or processes. */
function mayChange(step: ShellStep, jobs: Job[]): boolean {
  const { words, rawWords, redirects, pipedFrom } = step;
  if (words[0] === "tee") {
    return words.slice(1).some((w) => w[0] !== "-" && !THROWAWAY_FILE.test(w));
  }
  if (CHANGING_LOOK_UP.test(words.join(" "))) return true;
  // A step that is given a job's output only presents that output.
  if (isSetup(step) || jobs.some((job) => job.step === pipedFrom)) return false;
  const job = readCommandLine(rawWords.join(" ")).jobs.at(-1);
  return job
    ? isPreparation({ ...job, options: words.slice(job.end) })
    : redirects.some(writesFile);
}

const isChangingScript = ({ words, input = "" }: ShellStep, job?: Job): boolean =>
  /^(?:python|node|ruby|perl)$/.test(job?.key ?? "") &&
  (CHANGING_CALL.test(`${words.join(" ")} ${input}`) || CHANGING_LOOK_UP.test(words.join(" ")));

/** Returns a line's unshown changes. `forms` is the result of `formsOf` for the line. */
export function unshownChanges(
  line: string,
  forms: (CommandForm | undefined)[],
  shell?: ShellHint,
): UnshownChange[] {
  const { steps, jobs } = readCommandLine(line, shell);
  const changes: UnshownChange[] = [];
  let position = 0;
  for (const step of steps) {
    const job = isSetup(step) ? undefined : jobs.find((job) => job.step === step);
    const hasForm = !!job && !!forms[position];
    if (isChangingScript(step, job) || (!hasForm && mayChange(step, jobs))) {
      const { words, redirects, input } = step;
      changes.push({ position, fingerprint: checksum(JSON.stringify([words, redirects, input])) });
    }
    if (job) position++;
  }
  return changes;
}
