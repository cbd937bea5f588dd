import { decompress } from "fzstd";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { exists, listNames, readText } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  type Fields,
  firstText,
  parseShallow,
} from "../../system/json.ts";
import { LIMITS } from "../../system/limits.ts";
import type { Database } from "../../system/sqlite.ts";
import { decode } from "../../system/text.ts";
import { parseTime } from "../../system/time.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import { plainReply } from "../shared/hooks/replies.ts";
import { addHost, type Gate, type Site } from "../host.ts";
import {
  movable,
  ownFile,
  ruleBlock,
  SERVER_NAME,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readShellMessage } from "./shell.ts";
import { readPiMessage, readPiRecord } from "../pi/transcript.ts";
import { readAll, type Reading } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "OPENCLAW_STATE_DIR", ".openclaw");
const configPath = (env: Environment): string =>
  env.variables.OPENCLAW_CONFIG_PATH
    ? movable(env, "OPENCLAW_CONFIG_PATH", "")
    : `${home(env)}/openclaw.json`;
const configText = ({ env }: Site): string => attempt(() => readText(configPath(env))) ?? "";

const GRANT = "openclaw config set plugins.entries.carryover.hooks.allowConversationAccess true";

function plugin({ env }: Site): Artifact[] {
  const folder = `${home(env)}/extensions/carryover`;
  return [
    ownFile("hooks", `${folder}/index.js`, { template: "openclaw-plugin" }),
    ownFile("hooks", `${folder}/package.json`, {
      json: { name: SERVER_NAME, type: "module", openclaw: { extensions: ["./index.js"] } },
    }),
    ownFile("hooks", `${folder}/openclaw.plugin.json`, {
      json: {
        id: SERVER_NAME,
        name: SERVER_NAME,
        activation: { onStartup: true },
        configSchema: { type: "object", additionalProperties: false },
      },
    }),
  ];
}

/** The file may be JSON5, which only OpenClaw edits. Keys without double quotes give that away. */
function mcp(site: Site): Artifact {
  const path = configPath(site.env);
  if (/(?:^\s*\{?|,\s*$)\s*'?[\w$]+'?\s*:/m.test(configText(site))) {
    const reason = `${path} is JSON5: give this entry to "openclaw mcp set carryover"`;
    return { channel: "mcp", type: "skip", reason, paste: { json: site.server } };
  }
  const at = ["mcp", "servers", SERVER_NAME];
  return { channel: "mcp", type: "entry", path, format: "jsonc", at, value: site.server };
}

/** The grant is the user's to give, and is only ever read here: as text, since it may be JSON5. */
function ungranted(site: Site): Gate[] {
  const grant =
    /carryover["']?\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?\{[^{}]*allowConversationAccess["']?\s*:\s*true/;
  const message = "the plugin has no access to conversations, so none of its hooks run";
  return grant.test(configText(site)) ? [] : [{ message, fix: GRANT }];
}

/** A prompt without the time and the channel's details that OpenClaw puts around it. */
function withoutChannel(prompt: string): string {
  return prompt.replace(/^Context: ⟦openclaw:ctx⟧$[^]*/m, "")
    .replace(/^.* ⟦openclaw:ctx⟧\n(?:```json\n[^]*?\n```$|(?:.+\n?)*)/gm, "").trim()
    .replace(/^\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\] */, "");
}

/** Other people in a chat, other agents and OpenClaw itself write in the user's role too. */
function isOwners({ provenance, __openclaw }: Fields): boolean {
  return asFields(__openclaw).senderIsOwner !== false &&
    (asFields(provenance).kind ?? "external_user") === "external_user";
}

/**
 * A prompt has one time in the plugin and another in the store. So that both give the same entry, it
 * takes that of its answer, which is `next`.
 */
function readMessage(message: Fields, next: Fields | undefined, jobs: Fields): Reading {
  if (message.role !== "user") {
    const time = { at: parseTime(message.timestamp) };
    return readShellMessage(message, time, jobs) ?? readPiMessage(message, time);
  }
  const at = parseTime((next?.role === "assistant" ? next : message).timestamp);
  const content = withoutChannel(textOf(message.content));
  return isOwners(message) ? readPiMessage({ role: "user", content }, { at }) : [];
}

function eventOf({ event_json, event_zstd, event_utf8_bytes }: Fields): Fields {
  const size = Number(event_utf8_bytes);
  if (!(event_zstd instanceof Uint8Array)) return asFields(parseShallow(asText(event_json)));
  if (!(size <= LIMITS.transcriptLine)) return {};
  return asFields(parseShallow(decode(decompress(event_zstd, new Uint8Array(size)))));
}

function eventsOf(database: Database, session: string, most = -1): Fields[] {
  return database.prepare(
    "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT ?",
  )
    .all(session, most).map((row) => eventOf(asFields(row)));
}

function readSession(database: Database, session: string): Reading {
  const events = eventsOf(database, session);
  const messages = events.filter(({ type }) => type === "message").map(({ message }) =>
    asFields(message)
  );
  const jobs = {};
  let read = 0;
  return readAll(
    events,
    (event) =>
      event.type === "message"
        ? readMessage(asFields(event.message), messages[++read], jobs)
        : readPiRecord(event),
  );
}

addHost({
  id: "openclaw",
  name: "OpenClaw",
  tier: "hook",
  tested: "2026.9.6",
  evidence: { hooks: "wire", mcp: "wire", rules: "docs", skills: "wire" },
  mcp: { instructions: "no", roots: "no", client: /^openclaw/, strayFolder: true },
  folders: (env) => [home(env)],
  program: "openclaw",
  shell: { variables: ["OPENCLAW_SHELL"] },
  artifacts: (site) => [
    ...site.local
      ? [
        skip("hooks", "OpenClaw's plugin goes in the home folder"),
        skip("mcp", "OpenClaw has no settings in a project"),
        ruleBlock(`${site.root}/AGENTS.md`),
      ]
      : [...plugin(site), mcp(site), skip("rules", "OpenClaw reads rules from its workspace only")],
    ...skills(site),
  ],
  steps: {
    hooks:
      `Let the plugin see conversations: ${GRANT}. Only an agent whose workspace is a project is briefed.`,
    mcp: "One OpenClaw serves many folders, so each tool call must name its project.",
  },
  gates: ungranted,
  dialect: {
    read(payload) {
      const messages = asList(payload.messages).map(asFields);
      const jobs = {};
      const turns = readAll(
        [...messages.entries()],
        ([at, one]) => readMessage(one, messages[at + 1], jobs),
      );
      if (!turns) throw new Error("The plugin's messages are in a format that is not recognised");
      return {
        // Only the end of a turn says who wrote its prompt, so a prompt is not captured before.
        turns: turns.length > 0 ? turns : [{ type: "about" }],
        prompt: withoutChannel(asText(payload.prompt)) || undefined,
        // A heartbeat or a scheduled job is nobody's conversation.
        idle: /^(?:heartbeat|cron|memory)$/.test(asText(payload.trigger)),
        background: /:subagent:/.test(asText(payload.session_key)),
      };
    },
    injects: ["session-start", "prompt"],
    reply: plainReply,
    cap: 20_000,
  },
  transcripts: {
    form: "database",
    find: (env) =>
      listNames(`${home(env)}/agents`).sort()
        .map((agent) => `${home(env)}/agents/${agent}/agent/openclaw-agent.sqlite`).filter(exists),
    sessions: (database) =>
      database.prepare("SELECT DISTINCT session_id FROM transcript_events").all()
        .map((row) => asText(asFields(row).session_id))
        .map((session) => ({ session, cwd: firstText(eventsOf(database, session, 1)[0]?.cwd) })),
    read: readSession,
  },
});
