/** Finding what makes a host ignore a whole file. Each host has rules of its own. */
import { asFields, asList, type Fields, isFields } from "../../../system/json.ts";
import { shellWord } from "../../../system/quoting.ts";
import type { Gate } from "../../host.ts";

/** One finding for each of a file's faults. */
export function voidedBy(path: string, faults: string[]): Gate[] {
  return [...new Set(faults)].map((fault) => ({
    message: `all of ${path} is ignored, because ${fault}`,
    fix: `$EDITOR ${shellWord(path)}`,
  }));
}

/** The handlers in a map of events, whether they stand in groups or not. */
export function handlersIn(events: unknown): Fields[] {
  return Object.values(asFields(events)).flatMap(asList).map(asFields)
    .flatMap((group) => "hooks" in group ? asList(group.hooks).map(asFields) : [group]);
}

type Kind = "text" | "a number" | "true or false" | "an object" | "a list";

function kindOf(value: unknown): Kind | undefined {
  if (Array.isArray(value)) return "a list";
  if (isFields(value)) return "an object";
  return ({ string: "text", number: "a number", boolean: "true or false" } as const)[
    typeof value as "string"
  ];
}

/** The settings whose values are of the wrong kind. `kinds` lists keys, with dots between levels. */
export function mistyped(settings: Fields, kinds: Partial<Record<Kind, string>>): string[] {
  return Object.entries(kinds).flatMap(([kind, keys]) =>
    keys.split(" ").filter((key) => {
      const value = key.split(".").reduce<unknown>(
        (within, part) => asFields(within)[part],
        settings,
      );
      return value !== undefined && kindOf(value) !== kind;
    }).map((key) => `"${key}" must be ${kind}`)
  );
}
