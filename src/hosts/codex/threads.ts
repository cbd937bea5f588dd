/** Works out who writes the prompts in a Codex thread: the user, another agent, or Codex itself. */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { unescapeXml } from "../shared/transcripts/blocks.ts";
import type { MessageTurn, SessionFacts } from "../shared/transcripts/turns.ts";

/**
 * Matches the kinds of thread in which Codex has a model read other threads, including tool output.
 */
const INTERNAL_THREAD_KINDS = /^(?:guardian|memory_consolidation|compact$)/;

/** Classifies a thread from its `session_meta` header. */
export function threadKind(
  header: Fields,
): Pick<SessionFacts, "background" | "parent" | "scripted" | "internal"> {
  const { source, thread_source, parent_thread_id } = header;
  const { subagent, internal } = asFields(source);
  const { other, thread_spawn } = asFields(subagent);
  if (
    internal ||
    [subagent, other, thread_source].some((kind) => INTERNAL_THREAD_KINDS.test(asText(kind)))
  ) {
    return { background: true, internal: true };
  }
  const parent = firstText(parent_thread_id, asFields(thread_spawn).parent_thread_id);
  const isUserThread = (thread_source ?? "user") === "user";
  // A thread that another thread opened through the Codex app appears in the user's thread list,
  // and the user may type in it. It is therefore not a background thread.
  const isDelegated = thread_source === "subagent" && !subagent && !parent;
  return {
    parent,
    background: !!subagent || !(isUserThread || isDelegated),
    scripted: source === "exec" || source === "mcp" || isDelegated,
  };
}

/**
 * Unwraps a prompt that another thread (`<codex_delegation>`) or a timer (`<heartbeat>`) sent.
 * Returns undefined for any other text.
 */
export function readDelegatedPrompt(
  text: string,
): Pick<MessageTurn, "text" | "delegated"> | undefined {
  const [, wrapper] = /^\s*<(codex_delegation|heartbeat)>/.exec(text) ?? [];
  if (!wrapper) return undefined;
  const tag = wrapper === "heartbeat" ? "instructions" : "input";
  const [from, to] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  const inner = from < 0 ? "" : text.slice(from + tag.length + 2, to < 0 ? undefined : to);
  return { text: unescapeXml(inner).trim(), delegated: true };
}
