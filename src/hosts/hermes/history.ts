/** Imports Hermes's sessions from `state.db`. Each Hermes profile has its own database. */
import { attempt } from "../../system/errors.ts";
import { exists, listNames } from "../../system/files.ts";
import { asText, type Fields, firstText } from "../../system/json.ts";
import type { Database } from "../../system/sqlite.ts";
import { hermesHooks } from "./hooks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { titleTurns } from "../shared/transcripts/turns.ts";
import {
  openDatabaseStore,
  optionalColumns,
  queryRows,
  rowsBySession,
} from "../shared/history/database.ts";
import { createMessageReader } from "./messages.ts";
import { fieldsIn, readAllWithoutOutputs } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

/** Columns of `sessions` that the database of an older Hermes release may lack. */
const NEWER_COLUMNS = [
  "source",
  "parent_session_id",
  "ended_at",
  "end_reason",
  "model_config",
  "title",
  "cwd",
  "git_branch",
  "git_repo_root",
];
const RESET_END_REASONS =
  /^(?:session_reset|session_switch|new_session|idle|daily|suspended|resume_pending_expired)$/;
/**
 * How long before its parent ends a session may start and still count as the parent's successor.
 */
const OVERLAP_SECONDS = 1;

/**
 * Matches the sources whose sessions the user starts in a folder. A chat through a messaging app
 * runs in the folder of Hermes's gateway process instead.
 */
const LOCAL_SOURCES = /^(?:cli|tui|acp)$/;
const CWD_IN_SYSTEM_PROMPT = /^User home directory: .*\nCurrent working directory: (.+)/m;

type RelationToParent = "subagent" | "continuation" | "branch" | "reset";

/**
 * Classifies how a session came from its parent. A continuation (after a compaction) inherits the
 * `_…_from` markers of its parent, so a marker counts only if it names the direct parent.
 */
function relationToParent(row: Fields, parent: Fields): RelationToParent {
  const { _delegate_from, _branched_from, _reset_from } = fieldsIn(row.model_config);
  if (_delegate_from === parent.id) return "subagent";
  if (_branched_from === parent.id) return "branch";
  if (_reset_from === parent.id) return "reset";
  if (Number(row.started_at) < Number(parent.ended_at) - OVERLAP_SECONDS) return "subagent";
  if (parent.end_reason === "compression") return "continuation";
  if (row.source === "subagent") return "subagent";
  if (parent.end_reason === "branched") return "branch";
  return RESET_END_REASONS.test(asText(parent.end_reason)) ? "reset" : "subagent";
}

/**
 * Returns a local session's working folder from its model config or system prompt. Some Hermes
 * releases leave the `cwd` column empty for command-line sessions.
 */
function cwdFromConfigOrPrompt(
  database: Database,
  { id, source, model_config }: Fields,
): string | undefined {
  if (!LOCAL_SOURCES.test(asText(source))) return undefined;
  const columns = optionalColumns(database, "sessions", "system_prompt", "system_prompt_hash");
  const [sessionRow = {}] = queryRows(
    database,
    `SELECT ${columns} FROM sessions WHERE id = ?`,
    asText(id),
  );
  const hash = firstText(sessionRow.system_prompt_hash);
  const [sharedPromptRow] = hash
    ? queryRows(database, "SELECT prompt FROM system_prompts WHERE hash = ?", hash)
    : [];
  const prompt = firstText(sharedPromptRow?.prompt, sessionRow.system_prompt) ?? "";
  return firstText(fieldsIn(model_config).cwd, CWD_IN_SYSTEM_PROMPT.exec(prompt)?.[1]?.trim());
}

function listSessions(database: Database): Conversation[] {
  const columns = optionalColumns(database, "sessions", ...NEWER_COLUMNS);
  const rows = queryRows(database, `SELECT id, started_at, ${columns} FROM sessions`);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const folders = new Map(rows.map((row) => [
    row,
    firstText(row.cwd, row.git_repo_root) ?? cwdFromConfigOrPrompt(database, row),
  ]));
  const messagesOf = rowsBySession(database, "messages");
  const parentOf = (row: Fields): Fields | undefined => byId.get(row.parent_session_id);
  return rows.map((row) => {
    const session = asText(row.id);
    const ancestry = [row];
    const relations: RelationToParent[] = [];
    for (
      let ancestor = parentOf(row);
      ancestor && !ancestry.includes(ancestor);
      ancestor = parentOf(ancestor)
    ) {
      relations.push(relationToParent(ancestry.at(-1) ?? row, ancestor));
      ancestry.push(ancestor);
    }
    const cwd = firstText(...ancestry.map((member) => folders.get(member)));
    const parent = relations[0] === "reset" ? undefined : firstText(ancestry[1]?.id);
    return {
      session,
      cwd,
      branch: firstText(row.git_branch),
      background: relations.find((relation) => relation !== "continuation") === "subagent",
      parent,
      scripted: row.source === "cron" && "scheduled",
      skipReason: cwd ? undefined : "it has no folder, and may be a personal chat",
      read(): TurnsOrUnknown {
        const read = createMessageReader();
        // A continuation or a branch starts with duplicates of its parent's rows. Reading the
        // parent first makes the reader skip them.
        if (parent) readAllWithoutOutputs(messagesOf(parent), read);
        return readAllWithoutOutputs(messagesOf(session), read)?.concat(titleTurns(row.title));
      },
    };
  });
}

export const hermesHistory: HostHistory = {
  stores: [{
    find: (env) =>
      hermesHooks.folders(env).flatMap((home) => [
        home,
        ...(attempt(() => listNames(`${home}/profiles`)) ?? [])
          .map((name) => `${home}/profiles/${name}`),
      ]).map((folder) => `${folder}/state.db`).filter(exists),
    pathPattern: /hermes\/(?:profiles\/[^/]+\/)?state\.db$/,
    isDatabase: true,
    open: (path, deadline) => openDatabaseStore(path, deadline, listSessions),
  }],
};
