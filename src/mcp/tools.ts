/** Converts operations to MCP tool definitions. */
import type { Tool } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import type { UserOperation } from "../operations/user_operation.ts";

/** The JSON Schema keywords that every host accepts. Limits are enforced but not advertised. */
const PLAIN = ["type", "description", "enum", "items"];

function plain(schema: object): object {
  return Object.fromEntries(
    Object.entries(schema).filter(([key]) => PLAIN.includes(key))
      .map(([key, value]) => [key, key === "items" ? plain(value) : value]),
  );
}

export function toolOf(
  { name, description, input, powers, effect, idempotent, alwaysLoaded }: UserOperation,
): Tool {
  const { properties = {}, required } = z.toJSONSchema(input, { io: "input" });
  const offered = Object.entries(properties).filter(([key]) => !powers?.includes(key))
    .map(([key, schema]) => [key, plain(schema as object)]);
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
