/** Converts tool calls and their results into the fields of the entries that are stored. */
import type { ToolCall, ToolResult, Turn } from "../hosts/shared/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import type { Entry, EntryOf, TodoChange } from "../vault/sessions/session.ts";
import { LEVEL, type Level } from "./consent.ts";
import { COMMAND_BYTES, ERROR_BYTES, folderOf, projectPath, storable } from "./storable.ts";
import type { Allowance } from "./turn_levels.ts";
import { type CallTraits, isNotice, verdictOn, withEarlier } from "./verdict.ts";

const MOST_WAITING = 100;

/** Like `Omit`, but applied to each member of a union. */
type Without<T, Key extends string> = T extends unknown ? Omit<T, Key> : never;

/** An entry without its id and time. */
export type Detail = Without<Entry, "id" | "at">;

/**
 * Converts a call or a result. `details` are extra entries, such as a todo list, an error or a
 * commit.
 */
export interface ToolReader {
  call(
    turn: ToolCall,
    cwd: string | undefined,
    top: string | undefined,
    allowance: Allowance,
  ): Without<EntryOf<"tool">, "id" | "at"> & { details: Detail[] };
  result(turn: ToolResult, level: Level): {
    /**
     * The entry for the call's outcome. Absent if the outcome is still unknown and was already
     * stored as unknown.
     */
    ending?: Without<EntryOf<"result" | "unknown">, "id" | "at">;
    details: Detail[];
    answers: NonNullable<ToolResult["answers"]>;
  };
}

/**
 * Forgets an old pending call. Commands that are still running go last, because their result may
 * come hours later.
 */
function dropOldest(waiting: Record<string, CallTraits>): void {
  const older = Object.keys(waiting).slice(0, MOST_WAITING / 2);
  delete waiting[older.find((call) => !waiting[call]?.isRunning) ?? older[0] ?? ""];
}

export function todosDetail({ items, whole }: TodoChange, id?: string): Detail {
  const kept = items.slice(0, LIMITS.listItems).map((item) => ({
    id: (item.id ?? id)?.slice(0, 40),
    text: item.text && storable(item.text, 300),
    status: item.status,
  }));
  return { type: "todos", items: kept, whole };
}

/**
 * Makes a converter for a batch of turns. The converter updates `pendingCalls`, the calls without a
 * final result, keyed by a checksum of the call's id. The shell parser is loaded only if the turns
 * need it.
 */
export async function toolReader(
  turns: Turn[],
  waiting: Record<string, CallTraits>,
): Promise<ToolReader> {
  const needsShell = turns.some((turn) =>
    turn.type === "tool"
      ? turn.command
      : turn.type === "result" && waiting[checksum(turn.call)]?.works
  );
  const shell = needsShell ? await import("../text/commands/shell_work.ts") : undefined;
  const results = new Map(
    turns.flatMap((turn) => turn.type === "result" ? [[turn.call, turn]] : []),
  );
  const subjects = new Map<string, string[]>();
  const branches = new Map<string, string>();
  /** The output so far of the commands that are still running. */
  const printed = new Map<string, string>();
  /**
   * Returns entries for a command's commits and branch switch. Git's output confirms them even if
   * the command line as a whole failed.
   */
  const gitDetails = (
    call: string,
    { commits, switches }: CallTraits,
    ok: boolean,
    output: string,
    level: Level,
  ): Detail[] => {
    const made = commits && level >= LEVEL.text &&
        shell?.commitsMade(subjects.get(call) ?? [], ok, output, level >= LEVEL.errors) || [];
    const details = made.map((subject): Detail => ({
      type: "commit",
      call,
      text: storable(subject, 200),
    }));
    const branch = switches && (shell?.branchConfirmed(output) ?? (ok && branches.get(call)));
    return branch ? [...details, { type: "branch", branch: storable(branch, 250) }] : details;
  };
  return {
    call(
      { name, command, todos, plan, asks, edits, resumes, ...turn },
      cwd,
      top,
      { level, mayRetell },
    ) {
      const full = level >= LEVEL.text;
      const call = checksum(turn.call);
      // Some hosts reuse call ids.
      printed.delete(call);
      const line = command ? shell?.readCommandLine(command) : undefined;
      const folder = line?.jobs.length ? folderOf(turn.cwd, cwd, top) : undefined;
      if (line?.jobs.length) {
        const branch = folder?.startsWith("/") ? undefined : shell?.branchSwitchedTo(line);
        if (branch) branches.set(call, branch);
        subjects.set(call, shell?.commitSubjects(line) ?? []);
        waiting[call] = {
          runs: true,
          works: true,
          masks: line.jobs.some(({ step }) => step.masked),
          endsInLookUp: line.endsInLookUp,
          detaches: shell?.leavesCheckRunning(line) || undefined,
          commits: !!subjects.get(call)?.length,
          switches: branch !== undefined || undefined,
        };
      } else if (command || asks) waiting[call] = command ? { runs: true } : { asks };
      if (Object.keys(waiting).length > MOST_WAITING) dropOldest(waiting);
      const result = results.get(turn.call);
      const details: Detail[] = [];
      if (full && mayRetell && result?.outcome !== "failed") {
        if (todos) details.push(todosDetail(todos, result?.todoId));
        if (plan) details.push({ type: "plan", call, text: storable(plan, LIMITS.message) });
      }
      const paths = turn.paths?.slice(0, LIMITS.listItems)
        .map((path) => storable(projectPath(path, cwd, top), 512));
      if (resumes && /^[\w-]{1,200}$/.test(resumes)) {
        details.push({ type: "resumes", session: resumes });
      }
      return {
        type: "tool",
        call,
        name: storable(name, 128),
        paths: paths?.length ? paths : undefined,
        edits: edits || undefined,
        command: full && command ? storable(command, COMMAND_BYTES) : undefined,
        folder: full && folder ? storable(folder, 512) : undefined,
        details,
      };
    },

    result(turn, level) {
      const call = checksum(turn.call);
      const traits = waiting[call] ?? {};
      const output = withEarlier(turn.output ?? "", printed.get(call));
      const { ok, error, wasHidden, isExcused } = verdictOn(turn, traits, output, shell?.judge);
      const hasRun = !turn.cancelled && !turn.unfinished;
      const ofGit = hasRun ? gitDetails(call, traits, !!ok, output, level) : [];
      if (ok === undefined) {
        waiting[call] = { ...traits, isUnsettled: true, isRunning: turn.unfinished };
        if (turn.unfinished) printed.set(call, output);
        const ending = traits.isUnsettled ? undefined : { type: "unknown" as const, call };
        return { ending, details: ofGit, answers: [] };
      }
      if (isNotice(turn, traits)) waiting[call] = { ...traits, isRunning: false };
      else delete waiting[call];
      const details: Detail[] = isExcused ? [{ type: "excused", call }] : [];
      const text = error && level >= LEVEL.errors && storable(error, ERROR_BYTES);
      if (text || wasHidden) details.push({ type: "error", call, text: text || undefined });
      const answers = traits.asks && turn.answers || [];
      return { ending: { type: "result", call, ok }, details: [...details, ...ofGit], answers };
    },
  };
}
