/**
 * Maps each host id to its transcript reader. A hook serves only one host, so readers are loaded on
 * demand.
 */
import type { Environment } from "../system/environment.ts";
import type { HookHost } from "./host.ts";
import type { Transcripts } from "./shared/transcripts/reader.ts";

const READERS = new Map<string, () => Promise<{ transcripts: Transcripts }>>([
  ["antigravity", () => import("./antigravity/transcript.ts")],
  ["claude", () => import("./claude/transcript.ts")],
  ["cline", () => import("./cline/transcript.ts")],
  ["codex", () => import("./codex/transcript.ts")],
  ["continue", () => import("./continue/transcript.ts")],
  ["copilot", () => import("./copilot/transcript.ts")],
  ["crush", () => import("./crush/transcript.ts")],
  ["cursor", () => import("./cursor/transcript.ts")],
  ["droid", () => import("./droid/transcript.ts")],
  ["gemini", () => import("./gemini/transcript.ts")],
  ["grok", () => import("./grok/transcript.ts")],
  ["kilo", () => import("./kilo/transcript.ts")],
  ["kimi", () => import("./kimi/transcript.ts")],
  ["kiro", () => import("./kiro/transcript.ts")],
  ["openclaw", () => import("./openclaw/transcript.ts")],
  ["opencode", () => import("./opencode/transcript.ts")],
  ["pi", () => import("./pi/transcript.ts")],
  ["qwen", () => import("./qwen/transcript.ts")],
  ["vscode", () => import("./vscode/transcript.ts")],
  ["windsurf", () => import("./windsurf/transcript.ts")],
]);

export function hasTranscripts({ id }: HookHost): boolean {
  return READERS.has(id);
}

/** Loads the transcript reader of the host with this id, if the host has one. */
export async function loadTranscripts(id: string): Promise<Transcripts | undefined> {
  return (await READERS.get(id)?.())?.transcripts;
}

/**
 * Returns the path of a session's transcript. The session id comes from a hook's payload, so it is
 * validated first to prevent path traversal.
 */
export function locateTranscript(
  env: Environment,
  host: HookHost | undefined,
  session: string,
  folder: string | undefined,
): string | undefined {
  if (!folder || !/^\w[\w-]*$/.test(session)) return undefined;
  return host?.locateTranscript?.(env, session, folder);
}
