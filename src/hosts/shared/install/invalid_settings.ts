/**
 * Helpers for finding the errors that make a host ignore a whole config file. Each host's
 * `configErrors` applies that host's own rules.
 */
import { asFields, asList, type Fields, isFields } from "../../../system/json.ts";
import { shellWord } from "../../../system/quoting.ts";
import type { HookBlocker } from "../../host.ts";

/** Returns one hook blocker for each distinct error that makes the host ignore the file. */
export function ignoredFileBlockers(path: string, errors: string[]): HookBlocker[] {
  return [...new Set(errors)].map((error) => ({
    message: `all of ${path} is ignored, because ${error}`,
    fix: `$EDITOR ${shellWord(path)}`,
  }));
}

/** Returns all handlers in a map from event names to hooks, whether or not they are in groups. */
export function handlersIn(events: unknown): Fields[] {
  return Object.values(asFields(events)).flatMap(asList).map(asFields)
    .flatMap((group) => "hooks" in group ? asList(group.hooks).map(asFields) : [group]);
}

type ValueKind = "text" | "a number" | "true or false" | "an object" | "a list";

function kindOf(value: unknown): ValueKind | undefined {
  if (Array.isArray(value)) return "a list";
  if (isFields(value)) return "an object";
  return ({ string: "text", number: "a number", boolean: "true or false" } as const)[
    typeof value as "string"
  ];
}

/**
 * Returns a message for each setting whose value has the wrong type. `kinds` maps a type to
 * space-separated keys, with dots for nesting: `{ "a list": "permissions.allow permissions.deny"
 * }`.
 */
export function wrongTypeErrors(
  settings: Fields,
  kinds: Partial<Record<ValueKind, string>>,
): string[] {
  return Object.entries(kinds).flatMap(([kind, keys]) =>
    keys.split(" ").filter((key) => {
      const value = key.split(".").reduce<unknown>(
        (parent, part) => asFields(parent)[part],
        settings,
      );
      return value !== undefined && kindOf(value) !== kind;
    }).map((key) => `"${key}" must be ${kind}`)
  );
}
