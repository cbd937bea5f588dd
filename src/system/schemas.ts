/**
 * Building blocks for input schemas, and checking a value against a schema. Hooks never load this.
 */
import * as z from "zod/mini";
import { Failure } from "./errors.ts";
import { asFields } from "./json.ts";
import { LIMITS } from "./limits.ts";

export function text(maxLength: number): z.ZodMiniString<string> {
  return z.string().check(z.maxLength(maxLength));
}

export function optionalText(maxLength: number): z.ZodMiniOptional<z.ZodMiniString<string>> {
  return z.optional(text(maxLength));
}

/** A string that is trimmed and must not be empty. */
export function nonEmptyText(maxLength: number): z.ZodMiniString<string> {
  return z.string().check(z.trim(), z.minLength(1), z.maxLength(maxLength));
}

export function optionalTextList(
  maxItemLength: number,
): z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>> {
  return z.optional(z.array(nonEmptyText(maxItemLength)).check(z.maxLength(LIMITS.listItems)));
}

export function optionalInteger(
  min: number,
  max: number,
): z.ZodMiniOptional<z.ZodMiniNumberFormat> {
  return z.optional(z.int().check(z.gte(min), z.lte(max)));
}

/** A host's or a project's id. The characters are restricted because ids become file names. */
export const identifier: z.ZodMiniString<string> = z.string()
  .check(z.regex(/^[a-z0-9][a-z0-9-]{0,79}$/));

export const flag: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>> = z.optional(z.boolean());

/**
 * Returns a copy of a schema with a description. A shared schema, such as `flag`, stays as it is.
 */
export function described<Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): Schema {
  const copy = schema.clone();
  z.globalRegistry.add(copy, { description });
  return copy;
}

function describeIssue(issue: z.core.$ZodIssue, value: unknown): string {
  const unit = "origin" in issue
    ? { string: " characters", array: " items" }[issue.origin as string] ?? ""
    : "";
  if (issue.code === "invalid_value") {
    return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
  }
  if (value === undefined) return "is required";
  if (issue.code === "invalid_type") return `must be of type ${issue.expected}`;
  if (issue.code === "too_big") return `is over the limit of ${issue.maximum}${unit}`;
  if (issue.code === "too_small") {
    return unit ? "must not be empty" : `must be at least ${issue.minimum}`;
  }
  return "is not valid";
}

/** Validates a value against a schema. The error names up to four invalid fields. */
export function parse<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const result = z.safeParse(schema, value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 4).map((issue) =>
    `${issue.path.join(".") || "the input"} ${
      describeIssue(issue, asFields(value)[String(issue.path[0])])
    }`
  );
  throw new Failure("USAGE", `Invalid argument: ${problems.join("; ")}`);
}
