/** How a host's hooks speak. */
import type { Environment } from "../../../system/environment.ts";
import type { Fields } from "../../../system/json.ts";
import type { Ending } from "../transcripts/results.ts";
import type { ToolCall, ToolResult, Turn } from "../transcripts/turns.ts";

export const HOOK_EVENTS = [
  "session-start",
  "subagent-start",
  "prompt",
  "pre-tool",
  "post-tool",
  "stop",
  "pre-compact",
  "session-end",
] as const;

export type HookEvent = typeof HOOK_EVENTS[number];

/** A hook's payload in host-neutral terms. */
export interface HookInput {
  session?: string;
  /** Where the work is. The first of them that is a project counts. */
  folders: (string | undefined)[];
  /** Set when the folders are the roots of one window, of which any may be meant. */
  window?: boolean;
  /** What relative paths start from. */
  cwd?: string;
  transcript?: string;
  /** Why a session starts. `load` is a plugin asking for a brief that it keeps in place itself. */
  source?: string;
  prompt?: string;
  /** Tells one turn from the next, where the host has an id for that. */
  turn?: string;
  /** The subagent that the event belongs to. */
  agent?: string;
  background?: boolean;
  /** For a subagent with a session of its own: the session that started the subagent. */
  parent?: string;
  tool?: ToolCall & { result: ToolResult };
  answer?: string;
  /** The conversation, from a plugin that hands it over. */
  turns?: Turn[];
  /** Set when the turn that is ending was forced by a hook. */
  forced?: boolean;
  /** Set when the host is known to throw this reply away. */
  discarded?: boolean;
  /** Set when the event is not what its name says, and nothing is to be done. */
  idle?: boolean;
}

/** What a hook has to say. */
export interface HookOutput {
  /** For the model. */
  forModel?: string;
  /** For the user. */
  notice?: string;
  /** Why the agent must take one more turn. */
  block?: string;
  /** Why the tool must not run. */
  refusal?: string;
}

export interface Dialect {
  /** Whether this payload is this host's own, given the host that the hook was registered for. */
  claims?(payload: Fields, registered: string, env: Environment): boolean;
  /** The hosts whose hooks it also runs, and the variable that gives it away when it does. */
  borrows?: { from: string[]; variable: string };
  /** What it says differently from the common spellings. */
  read?(payload: Fields, event: HookEvent, env: Environment): Partial<HookInput>;
  /** A payload of its own for `doctor` to replay, where the common spellings are not its own. */
  example?(session: string, folder: string): Fields;
  /** The events whose reply reaches the model. */
  injects: HookEvent[];
  /** Events that bring the brief when the model has not had it from `session-start`. */
  lateBrief?: HookEvent[];
  /** The text for stdout. */
  reply(output: HookOutput, event: HookEvent, payload: Fields): string;
  /** Whether `reply` can show a notice, and whether it can force a turn. */
  notices?: boolean;
  blocks?: boolean;
  /** Whether a `pre-tool` reply can keep a shell command from running. */
  refuses?: boolean;
  /**
   * What `post-tool` shows of a command's end, beyond the common spellings. Without it, only exit
   * code 0 makes a command pass.
   */
  ending?(failed: boolean, output: string, result: Fields): Ending;
  /** Set when `post-tool` does not say whether a command failed. */
  hidesExitStatus?: boolean;
  /** The most bytes for the model that arrive whole. */
  cap: number;
  /** Whether a resumed session still holds the brief. */
  resumeKeepsBrief?: boolean;
  /** How a compaction shows, where no `session-start` follows it. */
  compaction?: "pre-compact" | "transcript";
  /** Set when the last answer may not be in the transcript yet at `stop`. */
  lateTranscript?: boolean;
  /** Set when its transcript does not say what came of a tool, and its hooks do. */
  resultsByHook?: boolean;
  /** Set when `stop` may name neither a session nor a folder. */
  unnamedStop?: boolean;
  /** Set when what a prompt's hook adds is gone by the next prompt. */
  forgetsEachTurn?: boolean;
}
