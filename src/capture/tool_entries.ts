/** Converts tool calls and their results into the fields of the entries that are stored. */
import {
  isPullRequestTool,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../hosts/shared/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { isWindowsPath } from "../system/paths.ts";
import { shellHintOf, shellHintOn } from "../text/commands/shell_hint.ts";
import type { Entry, EntryOf, TodoChange } from "../vault/sessions/session.ts";
import { CAPTURE_LEVEL, type CaptureLevel } from "./consent.ts";
import {
  commandFolder,
  MAX_COMMAND_BYTES,
  MAX_ERROR_BYTES,
  projectPath,
  storableText,
} from "./storable.ts";
import type { Allowance } from "./turn_levels.ts";
import {
  type CallTraits,
  isCompletionNotice,
  judgeToolResult,
  prependEarlierOutput,
} from "./verdict.ts";

const MAX_PENDING_CALLS = 100;

/** Like `Omit`, but applied to each member of a union. */
type Without<T, Key extends string> = T extends unknown ? Omit<T, Key> : never;

/** An entry without its id and time. */
export type EntryBody = Without<Entry, "id" | "at">;

/**
 * Converts a call or a result. `details` are extra entries, such as a todo list, an error or a
 * commit.
 */
export interface ToolConverter {
  call(
    turn: ToolCall,
    cwd: string | undefined,
    top: string | undefined,
    allowance: Allowance,
  ): Without<EntryOf<"tool">, "id" | "at"> & { details: EntryBody[] };
  result(turn: ToolResult, level: CaptureLevel): {
    /**
     * The entry for the call's outcome. Absent if the outcome is still unknown and was already
     * stored as unknown.
     */
    ending?: Without<EntryOf<"result" | "unknown">, "id" | "at">;
    details: EntryBody[];
    answers: NonNullable<ToolResult["answers"]>;
  };
}

/**
 * Forgets an old pending call. Commands that are still running go last, because their result may
 * come hours later.
 */
function dropOldest(pendingCalls: Record<string, CallTraits>): void {
  const older = Object.keys(pendingCalls).slice(0, MAX_PENDING_CALLS / 2);
  delete pendingCalls[older.find((call) => !pendingCalls[call]?.isRunning) ?? older[0] ?? ""];
}

export function todosEntryBody({ items, whole }: TodoChange, id?: string): EntryBody {
  const storedItems = items.slice(0, LIMITS.listItems).map((item) => ({
    id: (item.id ?? id)?.slice(0, 40),
    text: item.text && storableText(item.text, 300),
    status: item.status,
  }));
  return { type: "todos", items: storedItems, whole };
}

/**
 * Makes a converter for a batch of turns. The converter updates `pendingCalls`, the calls without a
 * final result, keyed by a checksum of the call's id. The shell parser is loaded only if the turns
 * need it.
 */
export async function createToolConverter(
  turns: Turn[],
  pendingCalls: Record<string, CallTraits>,
  worktree: string | undefined,
): Promise<ToolConverter> {
  const needsShell = turns.some((turn) => {
    if (turn.type === "tool") return turn.command || isPullRequestTool(turn.name);
    const traits = turn.type === "result" ? pendingCalls[checksum(turn.call)] : undefined;
    return traits?.works || traits?.usage || traits?.opens;
  });
  const shell = needsShell ? await import("../text/commands/outcome.ts") : undefined;
  // Without a work tree, only each turn's folder tells the system.
  const mayBeWindows = !worktree || isWindowsPath(worktree);
  const readCommandLine = await shell?.loadReaderFor(
    turns.flatMap((turn) =>
      turn.type === "tool" && turn.command
        ? { line: turn.command, shell: shellHintOn(mayBeWindows, turn) }
        : []
    ),
  );
  const results = new Map(
    turns.flatMap((turn) => turn.type === "result" ? [[turn.call, turn]] : []),
  );
  const commitSubjectsByCall = new Map<string, string[]>();
  const branchByCall = new Map<string, string>();
  /** The output so far of the commands that are still running. */
  const partialOutputs = new Map<string, string>();
  /** An agent returns to the same files, and resolving a path may take several system calls. */
  const storablePaths = new Map<string, string>();
  const storablePath: typeof projectPath = (path, cwd, top) => {
    const key = JSON.stringify([path, cwd, top]);
    const stored = storablePaths.get(key) ?? storableText(projectPath(path, cwd, top), 512);
    storablePaths.set(key, stored);
    return stored;
  };
  /**
   * Returns entries for a command's commits and branch switch. Git's output confirms them even if
   * the command line as a whole failed.
   */
  const gitDetails = (
    call: string,
    { commits, switches }: CallTraits,
    ok: boolean,
    output: string,
    level: CaptureLevel,
  ): EntryBody[] => {
    const confirmedSubjects = commits && level >= CAPTURE_LEVEL.text &&
        shell?.commitsMade(
          commitSubjectsByCall.get(call) ?? [],
          ok,
          output,
          level >= CAPTURE_LEVEL.errors,
        ) || [];
    const details = confirmedSubjects.map((subject): EntryBody => ({
      type: "commit",
      call,
      text: storableText(subject, 200),
    }));
    const branch = switches && (shell?.branchInGitOutput(output) ?? (ok && branchByCall.get(call)));
    return branch ? [...details, { type: "branch", branch: storableText(branch, 250) }] : details;
  };
  /**
   * Returns entries for the pull requests that a call opened, and updates `traits` so that a later
   * result does not repeat them. An address counts even if the line goes on to fail or hang.
   */
  const pullRequestDetails = (call: string, traits: CallTraits, output: string): EntryBody[] => {
    const addresses = traits.opens && shell?.pullRequestsOpened(traits.opens, output) || [];
    if (addresses.length > 0) traits.opens = undefined;
    // An address that redaction changes would lead nowhere.
    return addresses.filter((address) => storableText(address, 512) === address)
      .map((text) => ({ type: "pull-request", call, text }));
  };
  return {
    call(turn, cwd, top, { level, mayStoreSummaries }) {
      const { name, command, todos, plan, asksUser, edits, resumes } = turn;
      const mayStoreText = level >= CAPTURE_LEVEL.text;
      const call = checksum(turn.call);
      // Some hosts reuse call ids.
      partialOutputs.delete(call);
      const hint = shellHintOf({ name, shell: turn.shell }, top);
      const usualHint = shellHintOf({ name }, top);
      const isHintUsual = (hint ?? "posix") === (usualHint ?? "posix");
      const line = command ? readCommandLine?.(command, isHintUsual ? usualHint : hint) : undefined;
      const folder = line?.jobs.length ? commandFolder(turn.cwd, cwd, top) : undefined;
      const usage = line && shell?.usageTraitsOf(line);
      if (line?.jobs.length) {
        const branch = folder?.startsWith("/") ? undefined : shell?.branchSwitchedTo(line);
        if (branch) branchByCall.set(call, branch);
        commitSubjectsByCall.set(call, shell?.commitSubjects(line) ?? []);
        pendingCalls[call] = {
          runs: true,
          works: true,
          usage,
          masks: line.jobs.some(({ step }) => step.isStatusHidden),
          endsInLookUp: line.endsInLookUp,
          ...shell?.outputTraitsOf(line),
          detaches: shell?.leavesCheckRunning(line) || undefined,
          commits: !!commitSubjectsByCall.get(call)?.length,
          opens: shell?.pullRequestsExpected(line),
          switches: branch !== undefined || undefined,
        };
      } else if (command || asksUser) {
        pendingCalls[call] = command ? { runs: true, usage } : { asks: asksUser };
      } else if (isPullRequestTool(name)) pendingCalls[call] = { opens: { count: 1 } };
      if (Object.keys(pendingCalls).length > MAX_PENDING_CALLS) dropOldest(pendingCalls);
      const result = results.get(turn.call);
      const details: EntryBody[] = [];
      if (mayStoreText && mayStoreSummaries && result?.outcome !== "failed") {
        if (todos) details.push(todosEntryBody(todos, result?.todoId));
        if (plan) details.push({ type: "plan", call, text: storableText(plan, LIMITS.message) });
      }
      const paths = turn.paths?.slice(0, LIMITS.listItems)
        .map((path) => storablePath(path, cwd, top));
      if (resumes && /^[\w-]{1,200}$/.test(resumes)) {
        details.push({ type: "resumes", session: resumes });
      }
      return {
        type: "tool",
        call,
        name: storableText(name, 128),
        paths: paths?.length ? paths : undefined,
        edits: edits || undefined,
        command: mayStoreText && command ? storableText(command, MAX_COMMAND_BYTES) : undefined,
        ...mayStoreText && command && !isHintUsual && { shell: hint },
        folder: mayStoreText && folder ? storableText(folder, 512) : undefined,
        details,
      };
    },

    result(turn, level) {
      const call = checksum(turn.call);
      const traits = pendingCalls[call] ?? {};
      const output = prependEarlierOutput(turn.output ?? "", partialOutputs.get(call));
      const { ok, error, wasHidden, isExcused } = judgeToolResult(
        turn,
        traits,
        output,
        shell,
      );
      const hasRun = !turn.cancelled && !turn.unfinished;
      const gitEntries = hasRun ? gitDetails(call, traits, !!ok, output, level) : [];
      const isRefused = turn.refusal || (!traits.runs && ok === false);
      if (level >= CAPTURE_LEVEL.errors && !isRefused) {
        gitEntries.push(...pullRequestDetails(call, traits, output));
      }
      if (ok === undefined) {
        pendingCalls[call] = { ...traits, isUnsettled: true, isRunning: turn.unfinished };
        if (turn.unfinished) partialOutputs.set(call, output);
        const ending = traits.isUnsettled ? undefined : { type: "unknown" as const, call };
        return { ending, details: gitEntries, answers: [] };
      }
      if (isCompletionNotice(turn, traits)) pendingCalls[call] = { ...traits, isRunning: false };
      else delete pendingCalls[call];
      const details: EntryBody[] = [];
      const text = error && level >= CAPTURE_LEVEL.errors && storableText(error, MAX_ERROR_BYTES);
      if (text || wasHidden) details.push({ type: "error", call, text: text || undefined });
      if (isExcused) details.push({ type: "excused", call });
      const answers = traits.asks && turn.answers || [];
      return {
        ending: { type: "result", call, ok },
        details: [...details, ...gitEntries],
        answers,
      };
    },
  };
}
