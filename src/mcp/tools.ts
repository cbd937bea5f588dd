/** Converts operations to MCP tool definitions. */
import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import type { UserOperation } from "../operations/user_operation.ts";

/** The JSON Schema keywords that every host accepts. Limits are enforced but not advertised. */
const PORTABLE_KEYWORDS = ["type", "description", "enum", "items"];

function portableSchema(schema: object): object {
  return Object.fromEntries(
    Object.entries(schema).filter(([key]) => PORTABLE_KEYWORDS.includes(key))
      .map(([key, value]) => [key, key === "items" ? portableSchema(value) : value]),
  );
}

export function toolDefinition(
  { name, description, input, cliOnlyArguments, effect, idempotent, alwaysLoaded }: UserOperation,
): Tool {
  const { properties = {}, required } = z.toJSONSchema(input, { io: "input" });
  const offered = Object.entries(properties).filter(([key]) => !cliOnlyArguments?.includes(key))
    .map(([key, schema]) => [key, portableSchema(schema as object)]);
  return {
    name,
    description,
    inputSchema: {
      type: "object",
      properties: {
        ...Object.fromEntries(offered),
        project: { type: "string", description: "Path or id" },
      },
      ...required?.length ? { required } : {},
    },
    annotations: {
      readOnlyHint: effect === "reads",
      destructiveHint: effect === "replaces" || effect === "deletes",
      idempotentHint: effect === "reads" || !!idempotent,
      // Even a team's server holds only this same memory, so no tool deals with an open world.
      openWorldHint: false,
    },
    ...alwaysLoaded && { _meta: { "anthropic/alwaysLoad": true } },
  };
}
