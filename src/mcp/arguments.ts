/**
 * Tool arguments as real clients and models send them. The schema decides how a value is read, so
 * text stays text. A value that cannot be read is passed on for the schema's check to name.
 */
import * as z from "zod/mini";
import type { UserOperation } from "../operations/user_operation.ts";
import { asFields, type Fields, isFields, parseShallow } from "../system/json.ts";

type Schema = z.core.$ZodType;

/** What stands for "not given": nothing, or the null of JSON, Python or JavaScript as text. */
const NOTHING = ["", "null", "None", "undefined"];
/** One quoted item of a list as Python prints it, with the comma or bracket that follows. */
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

const innerOf = (schema: Schema): Schema =>
  schema instanceof z.ZodMiniOptional ? schema.def.innerType : schema;

function isUnused(value: unknown, schema: Schema): boolean {
  if (typeof value === "string") return NOTHING.includes(value.trim());
  if (Array.isArray(value)) {
    if (value.length === 0) return !(schema instanceof z.ZodMiniArray);
    return value.length === 1 && (value[0] ?? "null") === "null";
  }
  if (value === 0) return schema instanceof z.ZodMiniNumber && !z.safeParse(schema, 0).success;
  return isFields(value) && Object.keys(value).length === 0;
}

function quotedItems(text: string): string[] | undefined {
  const items = text.startsWith("[") ? [...text.slice(1).matchAll(QUOTED_ITEM)] : [];
  if (!items.at(-1)?.[3]?.endsWith("]")) return undefined;
  return items.map(([, single, double]) =>
    (single ?? double ?? "").replace(/\\(.)/gs, (escape, next: string) => ESCAPES[next] ?? escape)
  );
}

/** The list that a text spells. Its items must be quoted: `[abc].ts` and `[12]` are globs. */
function listIn(text: string): unknown[] | undefined {
  const parsed = parseShallow(text);
  // A list that was encoded twice.
  const list = typeof parsed === "string" ? parseShallow(parsed) : parsed;
  const isList = Array.isArray(list) &&
    list.every((item) => item === null || typeof item === "string");
  return isList ? list : quotedItems(text.trim());
}

/** Models that write their calls as XML wrap a list, or each of its items, in `item`. */
function unwrapped(value: unknown): unknown {
  return isFields(value) && Object.keys(value).join() === "item" ? value.item : value;
}

/** A value in the type that its schema asks for. */
function converted(given: unknown, schema: Schema): unknown {
  if (schema instanceof z.ZodMiniArray) {
    const value = unwrapped(given);
    const items = typeof value === "string" ? listIn(value) ?? [value] : [value].flat();
    return items.map((item) => converted(unwrapped(item), schema.def.element));
  }
  if (schema instanceof z.ZodMiniString) return typeof given === "number" ? String(given) : given;
  if (typeof given !== "string") return given;
  const word = given.trim().toLowerCase();
  return parseShallow(word) ?? word;
}

function readArgument(given: unknown, declared: Schema): unknown {
  const schema = innerOf(declared);
  const isAbsent = (value: unknown): boolean =>
    value === undefined || value === null || (schema !== declared && isUnused(value, schema));
  if (isAbsent(given)) return undefined;
  const value = converted(given, schema);
  if (isAbsent(value)) return undefined;
  // As on the command line, an empty item is none, so `[""]` clears a list as `[]` does.
  return Array.isArray(value)
    ? value.filter((item) => item !== null && (typeof item !== "string" || item.trim() !== ""))
    : value;
}

/** An operation's arguments, and `project`. A list may come under its plural. */
export function readArguments({ input }: UserOperation, given: Fields): Fields {
  const schemas = Object.entries<Schema>({ ...input.shape, project: z.optional(z.string()) });
  return Object.fromEntries(schemas.map(([name, schema]) => {
    const isList = innerOf(schema) instanceof z.ZodMiniArray;
    const value = readArgument(given[name], schema);
    return [name, isList ? value ?? readArgument(given[`${name}s`], schema) : value];
  }));
}

/**
 * A message whose `params` and `arguments` the SDK will take. It refuses null for either, arguments
 * as JSON text, and null for one of a prompt's arguments.
 */
export function withReadableParams(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(withReadableParams);
  if (!isFields(message)) return message;
  const { params, ...rest } = message;
  if (params === null) return rest;
  const given = asFields(params).arguments;
  if (given === undefined) return message;
  const isNothing = given === null || (typeof given === "string" && NOTHING.includes(given.trim()));
  const args = isNothing ? {} : typeof given === "string" ? parseShallow(given) : given;
  if (!isFields(args)) return message;
  const present = Object.entries(args).filter(([, value]) => value !== null);
  return { ...rest, params: { ...asFields(params), arguments: Object.fromEntries(present) } };
}
