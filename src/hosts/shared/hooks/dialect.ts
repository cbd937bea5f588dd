/**
 * Host-neutral types for hook events, payloads and replies, and `Dialect`, which describes how one
 * host's hooks differ from the others'.
 */
import type { Environment } from "../../../system/environment.ts";
import type { Fields } from "../../../system/json.ts";
import type { CommandEnding } from "../transcripts/results.ts";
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
  /** The folders that the session may be working in. The first that is a project is used. */
  folders: (string | undefined)[];
  /** Set when `folders` are the roots of one editor window, so the work may be in any of them. */
  areWindowRoots?: boolean;
  /** The folder against which relative paths are resolved. */
  cwd?: string;
  transcript?: string;
  /**
   * Why the session starts. `load` means that a plugin is asking for the brief, and that the plugin
   * itself keeps the brief in the model's context.
   */
  source?: string;
  prompt?: string;
  /** The host's id for the current turn, if it has one. */
  turn?: string;
  /** The subagent that the event belongs to. */
  agent?: string;
  background?: boolean;
  /** For a subagent with a session of its own: the session that started the subagent. */
  parent?: string;
  tool?: ToolCall & { result: ToolResult };
  answer?: string;
  /** The conversation, if a plugin sends it in the payload. */
  turns?: Turn[];
  /** Set when the turn that is ending only ran because a hook forced it. */
  isForcedTurn?: boolean;
  /** Set when the host is known to ignore the reply to this hook call. */
  isReplyIgnored?: boolean;
  /** Set when the hook must do nothing, because the event is not what its name suggests. */
  shouldSkip?: boolean;
}

/** A hook's reply in host-neutral terms. */
export interface HookOutput {
  /** Text to add to the model's context. */
  forModel?: string;
  /** A message to show to the user. */
  notice?: string;
  /** Forces the agent to take one more turn instead of stopping, and gives the reason. */
  forceTurnReason?: string;
  /** Prevents the tool from running, and gives the reason. */
  refusal?: string;
}

/** How to read one host's hook payloads and format its replies, and what its hooks can do. */
export interface Dialect {
  /**
   * Whether this host sent the payload. `registered` is the id of the host that the hook was
   * registered for.
   */
  ownsPayload?(payload: Fields, registered: string, env: Environment): boolean;
  /**
   * Set when this host also runs the hooks of the hosts in `from`. `variable` is an environment
   * variable that is set when it does so.
   */
  runsHooksOf?: { from: string[]; variable: string };
  /** Reads the payload fields that differ from the common format in `input.ts`. */
  readPayload?(payload: Fields, event: HookEvent, env: Environment): Partial<HookInput>;
  /**
   * Builds a sample payload for `doctor` to replay. Needed if the host does not use the common
   * format.
   */
  examplePayload?(session: string, folder: string): Fields;
  /** The events whose reply reaches the model. */
  contextEvents: HookEvent[];
  /** Events that deliver the brief if the model did not get it at `session-start`. */
  lateBriefEvents?: HookEvent[];
  /** Formats the text that the hook writes to stdout. */
  reply(output: HookOutput, event: HookEvent, payload: Fields): string;
  /** Whether a reply can show a message to the user. */
  canShowNotice?: boolean;
  /** Whether a reply can force the agent to take one more turn. */
  canForceTurn?: boolean;
  /** Whether a `pre-tool` reply can keep a shell command from running. */
  canRefuseCommand?: boolean;
  /**
   * Reads how a shell command ended from a `post-tool` payload, in addition to the common fields.
   * If this is absent, a command passes only with an explicit exit code of 0.
   */
  readCommandEnding?(failed: boolean, output: string, result: Fields): CommandEnding;
  /** Set when hook payloads name the shell tool `Bash`, whichever shell runs the command. */
  callsEveryShellBash?: boolean;
  /** Set when `post-tool` does not say whether a command failed. */
  hidesExitStatus?: boolean;
  /** The largest text, in bytes, that the host passes to the model without truncating it. */
  maxContextBytes: number;
  /** Whether a resumed session still holds the brief. */
  resumeKeepsBrief?: boolean;
  /** How to detect a compaction in a host that fires no `session-start` after one. */
  compactionSignal?: "pre-compact" | "transcript";
  /** Set when the last answer may not be in the transcript yet at `stop`. */
  transcriptLagsAtStop?: boolean;
  /**
   * Set when the host creates a session's folder at once, and the transcript in it only after the
   * first hooks may have run. While the folder exists, tool calls are left to the transcript. A
   * call that is stored from a payload has no id, so a result that comes later could not be joined
   * to it.
   */
  createsTranscriptLate?: boolean;
  /** Set when the host's transcript lacks tool results, so they are taken from its hooks. */
  toolResultsFromHooks?: boolean;
  /** Set when a `stop` payload may have neither a session id nor a folder. */
  stopMayLackSession?: boolean;
  /** Set when the context that a prompt hook adds is dropped before the next prompt. */
  contextLastsOneTurn?: boolean;
}
