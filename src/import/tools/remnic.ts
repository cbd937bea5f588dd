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
import {
  type MarkdownFile,
  markdownItems,
  readSettings,
  wrongFormatError,
} from "./shared/files.ts";
import { configuredPath, existingStores } from "./shared/locations.ts";
import { normaliseLabel, parseStringList, parseUtcTime } from "./shared/values.ts";
import {
  type ItemOwner,
  type MemoryTool,
  type ProjectClues,
  skippedItem,
  type ToolItem,
} from "./tool.ts";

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
const CATEGORY_FOLDERS =
  "facts corrections preferences decisions moments commitments principles rules skills relationships procedures reasoning-traces entities archive cold"
    .split(" ");
const DEFAULT_FOLDERS = [
  "~/.remnic/memory",
  "~/.engram/memory",
  "~/.openclaw/workspace/memory/local",
];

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
  const hostAndPort = port ? host + port : host.replace(/^\[|\]$/g, "") || "localhost";
  return `${hostAndPort}/${path.replace(/^\/+/, "")}`.toLowerCase();
}

/**
 * Returns the project of a namespace's folder, or undefined for the default namespace. The folder's
 * name is the namespace, or `ns-` and the namespace in hex.
 */
function cluesOf(folder: string): ProjectClues | undefined {
  const hex = /^ns-((?:[0-9a-f]{2})+)$/.exec(folder)?.[1];
  const namespace = hex ? decode(hexToBytes(hex)) : folder;
  const [name, hash] = /project-(?:origin|root)-([0-9a-f]{8})/.exec(namespace) ?? [];
  if (name) {
    return {
      name,
      matchesHash: (text) => [text, originName(text)].some((key) => hashOf(key) === hash),
    };
  }
  const tag = /project-tag-(.+)/.exec(namespace)?.[1];
  return /^(?:ns-)?default$/.test(namespace) ? undefined : { name: tag ?? namespace };
}

/** Splits a file's name into its namespace and its path segments within the namespace. */
function splitNamespace(name: string): { namespace?: string; within: string[] } {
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
  const status = normaliseLabel(fields.status) || "active";
  if (status !== "active") return status;
  if (fields.supersededBy) return "superseded";
  const isArchived = fields.archivedAt || normaliseLabel(fields.lifecycleState) === "archived";
  return isArchived || folder === "archive" ? "archived" : status;
}

function itemOfFile(
  { path, name, fields, body, modified }: MarkdownFile,
  owner: ItemOwner,
  now: number,
): ToolItem {
  const [folder] = splitNamespace(name).within;
  const status = statusOf(fields, folder);
  const tags = parseStringList(fields.tags);
  if (status === "forgotten" || fields.forgottenAt) return skippedItem("deleted");
  if (!["active", "superseded", "archived"].includes(status)) {
    return skippedItem("held back for review");
  }
  const hasEnded = [fields.expiresAt, fields.invalid_at].some((end) =>
    (parseUtcTime(end) ?? Infinity) <= now
  );
  if (hasEnded && status === "active") return skippedItem("expired");
  if (normaliseLabel(fields.confidenceTier) === "speculative") return skippedItem("speculative");
  if (fields.parentId && exists(`${dirname(path)}/${asText(fields.parentId)}.md`)) {
    return skippedItem("a copy of part of another");
  }
  const created = parseUtcTime(fields.created);
  const times = { created, updated: parseUtcTime(fields.updated) ?? created ?? modified };
  if (folder === "entities") {
    const synthesis = /^## (?:Synthesis|Summary|Facts)[ \t]*$([^]*?)(?=^## |(?![^]))/m.exec(body)
      ?.[1];
    const title = /^# (.+)/m.exec(body)?.[1] ?? basename(name);
    const key = `entity ${basename(name)}`;
    const text = synthesis ?? body;
    return { type: "record", owner, key, kind: "fact", title, body: text, status, ...times };
  }
  const kind = KINDS.get(normaliseLabel(fields.category)) ??
    (folder === "corrections" ? "trap" : "fact");
  const isFinishedPlan = kind === "plan" &&
    tags.some((tag) => tag === "fulfilled" || tag === "expired");
  return {
    type: "record",
    owner,
    key: asText(fields.id) || basename(name),
    kind,
    body,
    status: status === "active" && isFinishedPlan ? "done" : status,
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
    const file = configuredPath(env, REMNIC_CONFIG_PATH, "~/.config/remnic/config.json") as string;
    const settings = REMNIC_MEMORY_DIR ? {} : await readSettings(file);
    const customFolder = configuredPath(
      env,
      REMNIC_MEMORY_DIR,
      asFields(settings.remnic ?? settings).memoryDir,
    );
    return existingStores(
      ...customFolder ? [customFolder] : DEFAULT_FOLDERS.map((path) => configuredPath(env, path)),
    ).slice(0, 1);
  },
  async *read({ path }, env) {
    if (!listNames(path).some((name) => [...CATEGORY_FOLDERS, "namespaces"].includes(name))) {
      throw wrongFormatError('a Remnic memory folder, with "facts" or another category in it');
    }
    const projects = new Map(
      listNames(`${path}/namespaces`).map((folder) => [folder, cluesOf(folder)]),
    );
    // A memory outside the project namespaces is global only if Remnic uses project namespaces at
    // all.
    const hasProjectNamespaces = [...projects.values()].some((clues) => clues?.matchesHash);
    const defaultOwner = hasProjectNamespaces
      ? GLOBAL
      : basename(dirname(path)) === "namespaces" && cluesOf(basename(path)) || {};
    yield* markdownItems(
      path,
      (file) =>
        itemOfFile(
          file,
          projects.get(splitNamespace(file.name).namespace ?? "") ?? defaultOwner,
          env.now(),
        ),
      (name) =>
        CATEGORY_FOLDERS.includes(splitNamespace(name).within[0] ?? "")
          ? undefined
          : "derived from the rest",
    );
  },
};
