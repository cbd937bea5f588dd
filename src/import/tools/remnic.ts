/**
 * Reads Remnic, which keeps one Markdown file for each memory, in folders by category and
 * namespace.
 */
import { hexToBytes } from "@noble/hashes/utils.js";
import { basename, dirname } from "pathe";
import { GLOBAL } from "../../home/layout.ts";
import { exists, listNames } from "../../system/files.ts";
import { asFields, asText, type Fields } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import type { Kind } from "../../vault/records/record.ts";
import { type MarkdownFile, markdownItems, notA, readSettings } from "./shared/files.ts";
import { configured, storesAt } from "./shared/places.ts";
import { listed, utcTime, word } from "./shared/values.ts";
import { type Clues, type Item, type MemoryTool, type Owner, skipped } from "./tool.ts";

const KINDS = new Map<string, Kind>([
  ["correction", "trap"],
  ["decision", "decision"],
  ["preference", "preference"],
  ["principle", "preference"],
  ["rule", "preference"],
  ["commitment", "plan"],
]);
/**
 * The folders to import. Remnic derives the rest, such as `summaries` and `profile.md`, from them.
 */
const FOLDERS =
  "facts corrections preferences decisions moments commitments principles rules skills relationships procedures reasoning-traces entities archive cold"
    .split(" ");
const USUAL = ["~/.remnic/memory", "~/.engram/memory", "~/.openclaw/workspace/memory/local"];

/** Computes 32-bit FNV-1a over UTF-16 code units, as Remnic does. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/**
 * Normalises a remote URL as Remnic does before hashing it. Unlike `remoteName`, it keeps the port.
 * `git@example.com:Acme/Shop.git` becomes `example.com/acme/shop`.
 */
function originName(address: string): string {
  const url = address.trim().replace(/\.git$/i, "");
  const [, host, port = "", path] =
    /^[a-z][a-z\d+.-]*:\/\/(?:[^@/]+@)?(\[[^\]]+\]|[^/:]*)(:\d+)?(\/.*|$)/i.exec(url) ??
      /^(?![a-z]:[\\/])(?:[^@\s/]+@)?(\[[^\]]+\]|[^:@\s/]+)():(.+)/i.exec(url) ?? [];
  if (host === undefined || path === undefined) return url.toLowerCase();
  const place = port ? host + port : host.replace(/^\[|\]$/g, "") || "localhost";
  return `${place}/${path.replace(/^\/+/, "")}`.toLowerCase();
}

/**
 * Returns the project of a namespace's folder, or undefined for the default namespace. The folder's
 * name is the namespace, or `ns-` and the namespace in hex.
 */
function cluesOf(folder: string): Clues | undefined {
  const hex = /^ns-((?:[0-9a-f]{2})+)$/.exec(folder)?.[1];
  const namespace = hex ? decode(hexToBytes(hex)) : folder;
  const [name, hash] = /project-(?:origin|root)-([0-9a-f]{8})/.exec(namespace) ?? [];
  if (name) {
    return {
      name,
      hashes: (text) => [text, originName(text)].some((key) => hashOf(key) === hash),
    };
  }
  const tag = /project-tag-(.+)/.exec(namespace)?.[1];
  return /^(?:ns-)?default$/.test(namespace) ? undefined : { name: tag ?? namespace };
}

/** Splits a file's name into its namespace and its path segments within the namespace. */
function placeOf(name: string): { namespace?: string; within: string[] } {
  const parts = name.split("/");
  return parts[0] === "namespaces"
    ? { namespace: parts[1], within: parts.slice(2) }
    : { within: parts };
}

/**
 * Returns a memory's status. It can be superseded or archived while its `status` field says
 * "active".
 */
function statusOf(fields: Fields, folder: string | undefined): string {
  const status = word(fields.status) || "active";
  if (status !== "active") return status;
  if (fields.supersededBy) return "superseded";
  const isArchived = fields.archivedAt || word(fields.lifecycleState) === "archived";
  return isArchived || folder === "archive" ? "archived" : status;
}

function convert(
  { path, name, fields, body, modified }: MarkdownFile,
  owner: Owner,
  now: number,
): Item {
  const [folder] = placeOf(name).within;
  const status = statusOf(fields, folder);
  const tags = listed(fields.tags);
  if (status === "forgotten" || fields.forgottenAt) return skipped("deleted");
  if (!["active", "superseded", "archived"].includes(status)) {
    return skipped("held back for review");
  }
  const hasEnded = [fields.expiresAt, fields.invalid_at].some((end) =>
    (utcTime(end) ?? Infinity) <= now
  );
  if (hasEnded && status === "active") return skipped("expired");
  if (word(fields.confidenceTier) === "speculative") return skipped("speculative");
  if (fields.parentId && exists(`${dirname(path)}/${asText(fields.parentId)}.md`)) {
    return skipped("a copy of part of another");
  }
  const created = utcTime(fields.created);
  const times = { created, updated: utcTime(fields.updated) ?? created ?? modified };
  if (folder === "entities") {
    const synthesis = /^## (?:Synthesis|Summary|Facts)[ \t]*$([^]*?)(?=^## |(?![^]))/m.exec(body)
      ?.[1];
    const title = /^# (.+)/m.exec(body)?.[1] ?? basename(name);
    const key = `entity ${basename(name)}`;
    const text = synthesis ?? body;
    return { type: "record", owner, key, kind: "fact", title, body: text, status, ...times };
  }
  const kind = KINDS.get(word(fields.category)) ?? (folder === "corrections" ? "trap" : "fact");
  const isKept = kind === "plan" && tags.some((tag) => tag === "fulfilled" || tag === "expired");
  return {
    type: "record",
    owner,
    key: asText(fields.id) || basename(name),
    kind,
    body,
    status: status === "active" && isKept ? "done" : status,
    tags,
    supersedes: asText(fields.supersedes),
    ...times,
  };
}

export const remnic: MemoryTool = {
  id: "remnic",
  expects: 'its memory folder, which holds "facts"',
  async find(env) {
    const { REMNIC_MEMORY_DIR, REMNIC_CONFIG_PATH } = env.variables;
    const file = configured(env, REMNIC_CONFIG_PATH, "~/.config/remnic/config.json") as string;
    const settings = REMNIC_MEMORY_DIR ? {} : await readSettings(file);
    const moved = configured(
      env,
      REMNIC_MEMORY_DIR,
      asFields(settings.remnic ?? settings).memoryDir,
    );
    return storesAt(...moved ? [moved] : USUAL.map((path) => configured(env, path))).slice(0, 1);
  },
  async *read({ path }, env) {
    if (!listNames(path).some((name) => [...FOLDERS, "namespaces"].includes(name))) {
      throw notA('a Remnic memory folder, with "facts" or another category in it');
    }
    const projects = new Map(
      listNames(`${path}/namespaces`).map((folder) => [folder, cluesOf(folder)]),
    );
    // A memory outside the project namespaces is global only if Remnic uses project namespaces at
    // all.
    const scoped = [...projects.values()].some((clues) => clues?.hashes);
    const rest = scoped
      ? GLOBAL
      : basename(dirname(path)) === "namespaces" && cluesOf(basename(path)) || {};
    yield* markdownItems(
      path,
      (file) => convert(file, projects.get(placeOf(file.name).namespace ?? "") ?? rest, env.now()),
      (name) =>
        FOLDERS.includes(placeOf(name).within[0] ?? "") ? undefined : "derived from the rest",
    );
  },
};
