/** Reads a hand-written Markdown file as a record. */
import { basename, dirname, relative } from "pathe";
import { isWithin } from "../system/environment.ts";
import { describeError, Failure } from "../system/errors.ts";
import { realPath, statOf } from "../system/files.ts";
import { asFields, asText, type Fields, firstText } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { decodeStrictly } from "../system/stdio.ts";
import {
  type Kind,
  KINDS,
  SEVERITIES,
  type Severity,
  splitFrontMatter,
  TIME_KEYS,
} from "../vault/records/record.ts";
import { redact } from "../text/redact.ts";
import { stripInvisible } from "../text/sanitise.ts";

export interface MarkdownNote {
  /** The input for the `remember` operation. */
  fields: {
    kind: Kind;
    title: string;
    body: string;
    severity?: Severity;
    status?: string;
    path: string[];
    command?: string[];
    tag: string[];
  };
  /** The file's path as it appears in the record's title. */
  source: string;
  /** Whether the file is outside the checkout. */
  isOutside: boolean;
  /**
   * Whether the front matter gives the kind. Otherwise the kind is guessed from the file's path.
   */
  statesKind: boolean;
  /** Warnings about front matter that could not be imported. */
  problems: string[];
}

const MAX_STATUS_LENGTH = 40;
/** Front matter keys that are ignored, because a person must set them on the record itself. */
const NOT_IMPORTED = ["stop", "keep", "supersedes"];

/** Other names for record kinds, as used in agents' own memory files and in folder names. */
const KIND_ALIASES: Record<string, Kind> = {
  feedback: "preference",
  user: "preference",
  adr: "decision",
};

/**
 * Returns the record kind for a name such as "Decisions" or "adr", or undefined if there is none.
 */
export function kindNamed(name: unknown): Kind | undefined {
  const singular = asText(name).toLowerCase().replace(/s$/, "");
  return KINDS.find((kind) => kind === singular) ??
    (Object.hasOwn(KIND_ALIASES, singular) ? KIND_ALIASES[singular] : undefined);
}

/**
 * Splits a note into front matter and body. Front matter that cannot be parsed stays in the body.
 */
async function splitNote(
  text: string,
): Promise<{ fields: Fields; body: string; problems: string[] }> {
  const parts = splitFrontMatter(text);
  if (!parts) return { fields: {}, body: text, problems: [] };
  const { parseLenientFrontMatter } = await import("../vault/records/lenient_front_matter.ts");
  try {
    const { fields, doubts } = parseLenientFrontMatter(parts.frontMatter);
    const body = [firstText(fields.description), parts.body].filter(Boolean).join("\n\n");
    // The record gets the time of the import, so warnings about the note's dates do not matter.
    const problems = doubts.flatMap(({ key, problem }) => TIME_KEYS.includes(key) ? [] : problem);
    return { fields, body, problems };
  } catch (error) {
    // The two `---` lines may be horizontal rules. Warn only if the text starts like `key:`.
    const looksLikeFrontMatter = /^\s*[\w-]+\s*:/.test(parts.frontMatter);
    const problem = `the front matter is kept as text: ${describeError(error)}`;
    return { fields: {}, body: text, problems: looksLikeFrontMatter ? [problem] : [] };
  }
}

/**
 * Reads a note, or returns undefined if it is empty. The title's path is relative to `top`, the top
 * folder of the checkout.
 */
export async function readNote(
  path: string,
  top: string | undefined,
): Promise<MarkdownNote | undefined> {
  if ((statOf(path)?.size ?? 0) > LIMITS.recordBody) {
    throw new Failure(
      "REFUSED",
      `It is over the limit of ${LIMITS.recordBody} bytes for a record: split it`,
    );
  }
  const text = decodeStrictly(Deno.readFileSync(path), "It").replace(/\r\n?/g, "\n").trim();
  const { fields, body, problems } = await splitNote(text);
  if (body === "") return undefined;
  const folder = basename(dirname(path));
  const real = realPath(path);
  const isOutside = !top || !isWithin(real, top);
  const source = (isOutside ? `${folder}/${basename(path)}` : relative(top, real)).slice(-160);
  const heading = firstText(fields.title, fields.name, /^#{1,3} +(.+)/m.exec(body)?.[1])?.trim();
  const statedKind = [fields.kind, fields.type, asFields(fields.metadata).type].map(kindNamed)
    .find(Boolean);
  const kind = statedKind ?? kindNamed(folder) ?? kindNamed(basename(path, ".md")) ?? "fact";
  const keyword = (value: unknown): string =>
    asText(value).normalize("NFKC").trim().toLowerCase().replace(/[.!]$/, "");
  const severity = SEVERITIES.find((severity) => severity === keyword(fields.severity));
  if (fields.severity && !severity) {
    problems.push(`severity is not read: write one of ${SEVERITIES.join(", ")}`);
  }
  const status = typeof fields.status === "string" && keyword(fields.status);
  const isValidStatus = !!status && status.length <= MAX_STATUS_LENGTH;
  if (fields.status && !isValidStatus) {
    problems.push(`status is not read: write a word of at most ${MAX_STATUS_LENGTH} characters`);
  }
  const ignoredKeys = [...NOT_IMPORTED, ...kind === "trap" ? [] : ["commands"]];
  for (const key of ignoredKeys.filter((key) => fields[key])) {
    problems.push(`${key} is not imported`);
  }
  const texts = (value: unknown): string[] => [value ?? []].flat().map(asText).filter(Boolean);
  return {
    fields: {
      kind,
      // The path in the title keeps two notes with the same heading from becoming one record.
      title: heading ? `${redact(stripInvisible(heading)).slice(0, 120)} (${source})` : source,
      body,
      severity,
      status: isValidStatus ? status : undefined,
      path: texts(fields.paths),
      command: kind === "trap" ? texts(fields.commands) : undefined,
      tag: texts(fields.tags),
    },
    source,
    isOutside,
    statesKind: !!statedKind,
    problems,
  };
}
