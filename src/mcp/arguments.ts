/**
 * Lenient parsing of MCP tool arguments. Clients and models often send the wrong type, such as "5"
 * for a number or "['a']" for a list. Each value is converted to the type that its schema declares,
 * so a string argument is never parsed as JSON. A value that cannot be converted is passed on, for
 * schema validation to reject.
 */
import * as z from "zod/mini";
import type { UserOperation } from "../operations/user_operation.ts";
import { asFields, type Fields, isFields, parseJsonWithDepthLimit } from "../system/json.ts";

type Schema = z.core.$ZodType;

/** Strings that mean "no value": empty, or the null of JSON, Python or JavaScript. */
const NULL_STRINGS = ["", "null", "None", "undefined"];
/** Matches one quoted item of a Python list and the comma or bracket after it: `'a',` or `"b"]`. */
const QUOTED_ITEM =
  /\s*(?:'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)")\s*(,\s*\]$|,|\]$)/gsy;
const ESCAPES: Record<string, string> = {
  n: "\n",
  r: "\r",
  t: "\t",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

const unwrapOptional = (schema: Schema): Schema =>
  schema instanceof z.ZodMiniOptional ? schema.def.innerType : schema;

/**
 * Whether the value is a placeholder that a model sends for an optional argument it does not use:
 * "null", `{}`, `[null]`, `[]` for a non-list, or 0 where the schema forbids 0.
 */
function isPlaceholder(value: unknown, schema: Schema): boolean {
  if (typeof value === "string") return NULL_STRINGS.includes(value.trim());
  if (Array.isArray(value)) {
    if (value.length === 0) return !(schema instanceof z.ZodMiniArray);
    return value.length === 1 && (value[0] ?? "null") === "null";
  }
  if (value === 0) return schema instanceof z.ZodMiniNumber && !z.safeParse(schema, 0).success;
  return isFields(value) && Object.keys(value).length === 0;
}

/** Parses a Python list of strings, such as `['a', "b"]`. Returns undefined for other text. */
function parsePythonList(text: string): string[] | undefined {
  const items = text.startsWith("[") ? [...text.slice(1).matchAll(QUOTED_ITEM)] : [];
  if (!items.at(-1)?.[3]?.endsWith("]")) return undefined;
  return items.map(([, single, double]) =>
    (single ?? double ?? "").replace(/\\(.)/gs, (escape, next: string) => ESCAPES[next] ?? escape)
  );
}

/** Parses a list that was sent as text. Items must be quoted: `[abc].ts` and `[12]` are globs. */
function parseListText(text: string): unknown[] | undefined {
  const parsed = parseJsonWithDepthLimit(text);
  // The list may have been JSON-encoded twice.
  const list = typeof parsed === "string" ? parseJsonWithDepthLimit(parsed) : parsed;
  const isList = Array.isArray(list) &&
    list.every((item) => item === null || typeof item === "string");
  return isList ? list : parsePythonList(text.trim());
}

/** Unwraps `{ item: x }`. Models that write tool calls as XML wrap a list, or each item, so. */
function unwrapXmlItem(value: unknown): unknown {
  return isFields(value) && Object.keys(value).join() === "item" ? value.item : value;
}

/** Converts a value to the type that its schema declares, where possible. */
function coerce(raw: unknown, schema: Schema): unknown {
  if (schema instanceof z.ZodMiniArray) {
    const value = unwrapXmlItem(raw);
    const items = typeof value === "string" ? parseListText(value) ?? [value] : [value].flat();
    return items.map((item) => coerce(unwrapXmlItem(item), schema.def.element));
  }
  if (schema instanceof z.ZodMiniString) return typeof raw === "number" ? String(raw) : raw;
  if (typeof raw !== "string") return raw;
  const word = raw.trim().toLowerCase();
  return parseJsonWithDepthLimit(word) ?? word;
}

/** Returns the converted argument, or undefined if it is absent or only a placeholder. */
function readArgument(raw: unknown, declared: Schema): unknown {
  const schema = unwrapOptional(declared);
  const isAbsent = (value: unknown): boolean =>
    value === undefined || value === null || (schema !== declared && isPlaceholder(value, schema));
  if (isAbsent(raw)) return undefined;
  const value = coerce(raw, schema);
  if (isAbsent(value)) return undefined;
  // As on the command line, empty items are dropped, so `[""]` clears a list as `[]` does.
  return Array.isArray(value)
    ? value.filter((item) => item !== null && (typeof item !== "string" || item.trim() !== ""))
    : value;
}

/** Reads an operation's arguments and `project`. A list may use the plural name (`tags`). */
export function readArguments({ input }: UserOperation, raw: Fields): Fields {
  const schemas = Object.entries<Schema>({ ...input.shape, project: z.optional(z.string()) });
  return Object.fromEntries(schemas.map(([name, schema]) => {
    const isList = unwrapOptional(schema) instanceof z.ZodMiniArray;
    const value = readArgument(raw[name], schema);
    return [name, isList ? value ?? readArgument(raw[`${name}s`], schema) : value];
  }));
}

/**
 * Rewrites a JSON-RPC message (or batch) so that the SDK accepts it. The SDK rejects null for
 * `params` or `arguments`, `arguments` as a JSON string, and null for a prompt's argument.
 */
export function normaliseParams(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(normaliseParams);
  if (!isFields(message)) return message;
  const { params, ...rest } = message;
  if (params === null) return rest;
  const raw = asFields(params).arguments;
  if (raw === undefined) return message;
  const isNull = raw === null || (typeof raw === "string" && NULL_STRINGS.includes(raw.trim()));
  const args = isNull ? {} : typeof raw === "string" ? parseJsonWithDepthLimit(raw) : raw;
  if (!isFields(args)) return message;
  const present = Object.entries(args).filter(([, value]) => value !== null);
  return { ...rest, params: { ...asFields(params), arguments: Object.fromEntries(present) } };
}
