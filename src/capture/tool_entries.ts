/** What is stored of tool calls and their results. */
import type { ToolCall, ToolResult, Turn } from "../hosts/transcripts/turns.ts";
import { checksum } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import type { Entry, EntryOf, TodoChange } from "../vault/sessions/session.ts";
import { LEVEL, type Level } from "./consent.ts";
import { COMMAND_BYTES, ERROR_BYTES, folderOf, projectPath, storable } from "./storable.ts";
import type { Allowance } from "./turn_levels.ts";

const MOST_WAITING = 100;

type Without<T, Key extends string> = T extends unknown ? Omit<T, Key> : never;

/** An entry that still lacks its id and time. */
export type Detail = Without<Entry, "id" | "at">;

/** What a result needs to know of its call. It waits in the cursor, so it holds no text. */
export interface CallTraits {
  asks?: boolean;
  /** The call is a shell command. */
  runs?: boolean;
  /** The command's outcome was stored as unknown, and the host may yet tell it. */
  isUnsettled?: boolean;
  isRunning?: boolean;
  /** The line does some work; its status could hide a failure; it could be a look-up's. */
  works?: boolean;
  masks?: boolean;
  endsInLookUp?: boolean;
  /** The line ends while a check that it started is still running. */
  detaches?: boolean;
  commits?: boolean;
  /** The line may change the branch of the session's own checkout. */
  switches?: boolean;
}

export interface ToolReader {
  call(
    turn: ToolCall,
    cwd: string | undefined,
    top: string | undefined,
    allowance: Allowance,
  ): Without<EntryOf<"tool">, "id" | "at"> & { details: Detail[] };
  result(turn: ToolResult, level: Level): {
    /** Absent where the outcome was unknown, and still is. */
    ending?: Without<EntryOf<"result" | "unknown">, "id" | "at">;
    details: Detail[];
    answers: NonNullable<ToolResult["answers"]>;
  };
}

/** A command that still runs is kept longest, because its end may be told hours later. */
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

/** A command's output that came in pieces. The line with the exit code stays first. */
function withEarlier(output: string, earlier: string | undefined): string {
  const [status = ""] = /^Exit code -?\d+\n?/.exec(output) ?? [];
  return earlier
    ? `${status}${earlier.slice(-LIMITS.message)}\n${output.slice(status.length)}`
    : output;
}

/** `waiting` is brought up to date. The shell parser is loaded only for turns that need it. */
export async function toolReader(
  turns: Turn[],
  waiting: Record<string, CallTraits>,
): Promise<ToolReader> {
  const needsShell = turns.some((turn) => turn.type === "tool" && turn.command) ||
    Object.values(waiting).some(({ works }) => works);
  const shell = needsShell ? await import("../conversation/shell_work.ts") : undefined;
  const results = new Map(
    turns.flatMap((turn) => turn.type === "result" ? [[turn.call, turn]] : []),
  );
  const subjects = new Map<string, string[]>();
  const branches = new Map<string, string>();
  /** What commands that have not ended have printed so far. */
  const printed = new Map<string, string>();
  return {
    call(
      { name, command, todos, plan, asks, edits, resumes, ...turn },
      cwd,
      top,
      { level, mayRetell },
    ) {
      const full = level >= LEVEL.text;
      const call = checksum(turn.call);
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

    result({ output: latest, cancelled, answers = [], ...turn }, level) {
      const [full, keepsErrors] = [level >= LEVEL.text, level >= LEVEL.errors];
      const call = checksum(turn.call);
      const traits = waiting[call] ?? {};
      const output = withEarlier(latest ?? "", printed.get(call));
      const passed = turn.outcome === "passed";
      // A notice of a command's end has no output. A poll may follow with the output.
      const isNotice = !!traits.isRunning && latest === undefined && !cancelled;
      // Behind a pipe, exit code 0 shows nothing unless the output can be read too.
      const lacksProof = (traits.runs && !turn.isOfCommand) || traits.detaches ||
        (isNotice && traits.masks);
      const isUnproven = turn.outcome === "unknown" || (passed && lacksProof);
      // Where the host gives no status, the output can still show a failure, as it does after a pipe.
      const judged = traits.works && !cancelled && !turn.unfinished
        ? shell?.judge(
          { ...traits, masks: traits.masks || isUnproven, ...isNotice && { endsInLookUp: false } },
          turn.outcome !== "failed",
          output,
        )
        : undefined;
      /** Git's own words confirm a commit or a switch of branch, whatever became of the line. */
      const gitDetails = (ok: boolean): Detail[] => {
        if (cancelled || turn.unfinished) return [];
        const made = full && traits.commits
          ? shell?.commitsMade(subjects.get(call) ?? [], ok, output, keepsErrors) ?? []
          : [];
        const branch = traits.switches &&
          (shell?.branchConfirmed(output) ?? (ok && branches.get(call)));
        return [
          ...made.map((subject): Detail => ({
            type: "commit",
            call,
            text: storable(subject, 200),
          })),
          ...branch ? [{ type: "branch" as const, branch: storable(branch, 250) }] : [],
        ];
      };
      if (isUnproven && !cancelled && judged?.ok !== false) {
        waiting[call] = { ...traits, isUnsettled: true, isRunning: turn.unfinished };
        if (turn.unfinished) printed.set(call, output);
        const ending = traits.isUnsettled ? undefined : { type: "unknown" as const, call };
        return { ending, details: gitDetails(false), answers: [] };
      }
      if (isNotice) waiting[call] = { ...traits, isRunning: false };
      else delete waiting[call];
      const saidOk = passed && !isUnproven;
      const ok = judged?.ok ?? saidOk;
      const details: Detail[] = [];
      if (cancelled || (ok && !saidOk)) details.push({ type: "excused", call });
      const text = judged?.error && keepsErrors &&
        storable(judged.error, ERROR_BYTES);
      if (text || (saidOk && !ok)) details.push({ type: "error", call, text: text || undefined });
      details.push(...gitDetails(ok));
      return { ending: { type: "result", call, ok }, details, answers: traits.asks ? answers : [] };
    },
  };
}
