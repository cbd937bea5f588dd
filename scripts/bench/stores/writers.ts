/** Writes synthetic session history for each host, in the host's format and at its usual path. */
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { dirname } from "pathe";
import { writeAtomic } from "../../../src/system/files.ts";
import { appendText } from "../../../src/system/lines.ts";
import type { SqlValue } from "../../../src/system/sqlite.ts";
import { isoTime } from "../../../src/system/time.ts";
import { wordSource } from "../corpus.ts";

export interface StoreSpec {
  home: string;
  cwd: string;
  sessions: number;
  /** The number of messages in each session. They alternate between the user and the agent. */
  messages: number;
}

const START_MS = Date.UTC(2026, 8, 1);
const words = wordSource(1);
const randomMessage = (): string => words.draw(30);
/**
 * A 15 KB attachment. The arrow makes V8 use two bytes per character: the worst case for memory.
 */
const ATTACHMENT = `${words.draw(4000).slice(0, 15_000)} →`;
const json = JSON.stringify;
const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const roleOf = (index: number): string => index % 2 ? "assistant" : "user";

type Insert = (table: string, ...row: SqlValue[]) => void;

function writeDatabase(path: string, schema: string, fill: (insert: Insert) => void): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; ${schema}; BEGIN`);
  fill((table, ...row) =>
    database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...row)
  );
  database.exec("COMMIT");
  database.close();
}

/** Writes Cursor chats. With attachments and a checkpoint, a chat of 40 messages takes 1 MB. */
export function writeCursor({ home, cwd, sessions, messages }: StoreSpec): void {
  const path = `${home}/.config/Cursor/User/globalStorage/state.vscdb`;
  writeDatabase(path, "CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)", (insert) => {
    const put = (key: string, value: unknown): void => insert("cursorDiskKV", key, json(value));
    for (const chat of range(sessions)) {
      const headers = range(messages).map((index) => ({
        bubbleId: `b${index}`,
        type: 1 + index % 2,
      }));
      put(`composerData:c${chat}`, {
        createdAt: START_MS + chat * 1000,
        workspaceIdentifier: { uri: { fsPath: cwd } },
        fullConversationHeadersOnly: headers,
      });
      for (const { bubbleId, type } of headers) {
        put(`bubbleId:c${chat}:${bubbleId}`, {
          type,
          text: randomMessage(),
          attachedCodeChunks: [ATTACHMENT],
        });
      }
      put(`checkpointId:c${chat}:k`, Array(30).fill(ATTACHMENT));
    }
  });
}

/** Writes Goose's database. The messages table has no index, and interleaves all sessions. */
export function writeGoose({ home, cwd, sessions, messages }: StoreSpec): void {
  const schema = `CREATE TABLE sessions (id, working_dir);
    CREATE TABLE messages (session_id, role, content_json, created_timestamp)`;
  writeDatabase(`${home}/.local/share/goose/sessions/sessions.db`, schema, (insert) => {
    for (const id of range(sessions)) insert("sessions", `s${id}`, cwd);
    for (const index of range(messages)) {
      for (const id of range(sessions)) {
        const content = json([{ type: "text", text: randomMessage() }]);
        insert("messages", `s${id}`, roleOf(index), content, START_MS / 1000 + index);
      }
    }
  });
}

export function writeZed({ home, cwd, sessions, messages }: StoreSpec): void {
  const schema = "CREATE TABLE threads (id PRIMARY KEY, updated_at, data_type, data, folder_paths)";
  writeDatabase(`${home}/.local/share/zed/threads/threads.db`, schema, (insert) => {
    for (const id of range(sessions)) {
      const thread = range(messages).map((index) => ({
        [index % 2 ? "Agent" : "User"]: {
          content: [{ Text: randomMessage() }, { Thinking: { text: ATTACHMENT } }],
        },
      }));
      const data = zstdCompressSync(json({ messages: thread }));
      insert("threads", `t${id}`, isoTime(START_MS + id), "zstd", data, cwd);
    }
  });
}

export function writeAider({ cwd, sessions, messages }: StoreSpec): void {
  for (const id of range(sessions)) {
    const time = isoTime(START_MS + id * 1000).slice(0, 19).replace("T", " ");
    const texts = range(messages).map((index) =>
      index % 2 ? `${randomMessage()}\n\n` : `#### ${randomMessage()}  \n\n`
    );
    appendText(
      `${cwd}/.aider.chat.history.md`,
      `# aider chat started at ${time}\n\n${texts.join("")}`,
    );
  }
}

export function writeRoo({ home, cwd, sessions, messages }: StoreSpec): void {
  const tasks = `${home}/.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/tasks`;
  for (const id of range(sessions)) {
    const history = range(messages).map((index) => ({
      role: roleOf(index),
      ts: START_MS + index,
      content: index % 2
        ? [{ type: "text", text: randomMessage() }, { type: "reasoning", text: ATTACHMENT }]
        : [`<user_message>${randomMessage()}</user_message>`, ATTACHMENT].map((text) => ({
          type: "text",
          text,
        })),
    }));
    writeAtomic(`${tasks}/t${id}/api_conversation_history.json`, json(history));
    writeAtomic(`${tasks}/t${id}/history_item.json`, json({ workspace: cwd }));
  }
}

function vscodeRequest(index: number): unknown {
  return {
    requestId: `r${index}`,
    timestamp: START_MS + index,
    message: { text: randomMessage() },
    variableData: { variables: [{ value: ATTACHMENT }] },
    response: [{ value: randomMessage() }, { kind: "thinking", value: ATTACHMENT }],
    result: { metadata: { toolCallResults: { a: [ATTACHMENT, ATTACHMENT] } } },
  };
}

function prepareVscodeChatPath({ home, cwd }: StoreSpec): string {
  const storage = `${home}/.config/Code/User/workspaceStorage/w`;
  writeAtomic(`${storage}/workspace.json`, json({ folder: `file://${cwd}` }));
  return `${storage}/chatSessions/s`;
}

export function writeVscodeLog(spec: StoreSpec): void {
  const path = `${prepareVscodeChatPath(spec)}.jsonl`;
  appendText(path, `${json({ kind: 0, v: { requests: [] } })}\n`);
  for (const index of range(spec.messages / 2)) {
    appendText(path, `${json({ kind: 2, k: ["requests"], v: [vscodeRequest(index)] })}\n`);
  }
}

export function writeVscodeDocument(spec: StoreSpec): void {
  writeAtomic(
    `${prepareVscodeChatPath(spec)}.json`,
    json({ requests: range(spec.messages / 2).map(vscodeRequest) }),
  );
}

export function writeContinueDocument({ home, cwd, messages }: StoreSpec): void {
  const history = range(messages).map((index) => ({
    message: { role: roleOf(index), content: randomMessage() },
    contextItems: [{ content: ATTACHMENT }],
  }));
  const session = { sessionId: "s", workspaceDirectory: cwd, history };
  writeAtomic(`${home}/.continue/sessions/s.json`, json(session));
}

export function writeCodex({ home, cwd, messages }: StoreSpec): void {
  const line = (index: number, type: string, payload: unknown): string =>
    `${json({ timestamp: isoTime(START_MS + index), type, payload })}\n`;
  const lines = range(messages).map((index) =>
    line(index, "event_msg", {
      type: index % 2 ? "agent_message" : "user_message",
      message: randomMessage(),
    }) +
    line(index, "response_item", { type: "reasoning", encrypted_content: ATTACHMENT })
  );
  const text = line(0, "session_meta", { id: "s", cwd }) + lines.join("");
  Deno.mkdirSync(`${home}/.codex/sessions`, { recursive: true });
  Deno.writeFileSync(`${home}/.codex/sessions/rollout-s.jsonl.zst`, zstdCompressSync(text));
}
