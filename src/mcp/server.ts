/** The MCP server's tools and prompts, shared by the stdio and HTTP transports. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type TextContent,
} from "@modelcontextprotocol/server";
import type { Context } from "../home/context.ts";
import { HOSTS } from "../hosts/catalog.ts";
import type { Host } from "../hosts/host.ts";
import { SERVER_NAME } from "../hosts/shared/install/artifact_builders.ts";
import { brief } from "../operations/brief.ts";
import { distill } from "../operations/distill.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { perform } from "../operations/perform.ts";
import { toolList } from "../operations/table.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import { codeOf, describeError, Failure, type FailureCode } from "../system/errors.ts";
import { asFields, asList, type Fields, firstText } from "../system/json.ts";
import { VERSION } from "../system/version.ts";
import { readArguments } from "./arguments.ts";
import { bindHere, type Binding, bindServed } from "./binding.ts";
import { callerOf, INSTRUCTIONS, opening } from "./first_contact.ts";
import { toolOf } from "./tools.ts";

/** One client's connection. */
export interface Connection {
  /** Opens a fresh context for one call. */
  open(): Promise<Context>;
  /** Called after a tool has changed the memory. */
  afterWrite?(): void;
  /** The host, as recognised from the client's name. */
  host?: Host;
  /** True over HTTP, where the client's folders may be on another machine. */
  served: boolean;
  /** True if the host also runs another carryover server. This one then offers no tools. */
  spare?: boolean;
  /**
   * The "PROJECT SESSION" keys that have had their brief on this connection. Every call adds its
   * key again, which lets the HTTP transport expire idle keys.
   */
  greeted: { has(key: string): boolean; add(key: string): void; delete(key: string): void };
  /** The id of the project whose brief was delivered in the server's `instructions`. */
  instructed?: string;
}

const ROOTS_PATIENCE = 1000;
/** The failures that the caller could avoid with other arguments. */
const CALLERS_FAULTS: FailureCode[] = ["USAGE", "NO_PROJECT", "NOT_FOUND", "REFUSED"];

const PROJECT = { name: "project", description: "Path or id" };
const PROMPTS = [
  {
    operation: brief,
    description: "This project's traps, decisions and last handoff",
    arguments: [{ name: "query", description: "The task" }, PROJECT],
  },
  { operation: distill, description: distill.description, arguments: [PROJECT] },
];

const urisOf = (answer: unknown): string[] =>
  asList(asFields(answer).roots).flatMap((root) => firstText(asFields(root).uri) ?? []);

/** Returns the host that an MCP client's name belongs to. */
export function hostNamed(client: string | undefined): Host | undefined {
  return HOSTS.find(({ mcp }) => client && mcp.client?.test(client));
}

/**
 * Returns a function that gets the client's roots (its workspace folders), and caches them. In the
 * "legacy" era of the protocol, the server sends the client a request. In later revisions it must
 * reply with "input required", and the client repeats the call with the roots: the function returns
 * undefined when that reply is needed.
 */
function rootsAsker(
  server: Server,
  era: string,
): (request: ServerContext) => Promise<string[] | undefined> {
  let known: Promise<string[]> | undefined;
  server.setNotificationHandler("notifications/roots/list_changed", () => void (known = undefined));
  return async ({ mcpReq }) => {
    if (era === "legacy") {
      if (!server.getClientCapabilities()?.roots) return [];
      return await (known ??= server.listRoots(undefined, { timeout: ROOTS_PATIENCE }).then(
        urisOf,
        () => [],
      ));
    }
    if (mcpReq.inputResponses) known = Promise.resolve(urisOf(mcpReq.inputResponses.roots));
    const offered = asFields(asFields(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]).roots;
    return offered ? await known : [];
  };
}

/** Returns the server's instructions, with the brief added for hosts of the "instructions" tier. */
async function instructionsFor(connection: Connection, host: Host | undefined): Promise<string> {
  if (host?.tier !== "instructions" || connection.served) return INSTRUCTIONS;
  try {
    const context = await connection.open();
    const { project } = await bindHere(context, { roots: [] });
    const { text } = await perform(context, project, brief, {}, callerOf(context, host));
    if (host.mcp.instructions === "yes") connection.instructed = project.id;
    return `${INSTRUCTIONS}\n\n${text}`;
  } catch {
    // The first tool call will report the error.
    return INSTRUCTIONS;
  }
}

const failureText = (error: unknown): string => `${codeOf(error)}: ${describeError(error)}`;

/** Results are plain text: given `structuredContent`, several hosts show the model only that. */
const textContent = (text: string): TextContent => ({ type: "text", text: text.toWellFormed() });

/** Creates the server for a connection. `era` is the SDK's name for the protocol generation. */
export async function createServer(connection: Connection, era: string): Promise<Server> {
  if (connection.spare) return new Server({ name: SERVER_NAME, version: VERSION });
  const { host } = connection;
  const operations = toolList().filter(({ local }) => !local || !connection.served);
  const server = new Server({ name: SERVER_NAME, version: VERSION }, {
    capabilities: { tools: {}, prompts: {} },
    instructions: await instructionsFor(connection, host),
  });
  const askRoots = rootsAsker(server, era);
  const bind = async (
    context: Context,
    args: Fields,
    request: ServerContext,
  ): Promise<Binding | undefined> => {
    if (typeof (args.project ?? "") !== "string") {
      throw new Failure("USAGE", "Invalid argument: project must be of type string");
    }
    const wanted = firstText(args.project);
    if (connection.served) return bindServed(context, wanted);
    const roots = wanted ? [] : await askRoots(request);
    return roots && await bindHere(context, { wanted, roots, strayFolder: host?.mcp.strayFolder });
  };
  const needRoots = (): InputRequiredResult =>
    inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });

  /** Runs a tool or a prompt. Returns undefined if the client must first be asked for its roots. */
  const call = async (
    operation: UserOperation,
    given: Fields,
    request: ServerContext,
    isPrompt = false,
  ): Promise<{ text: string; failure?: FailureCode } | undefined> => {
    let before = "";
    let greeting: string | undefined;
    try {
      const args = readArguments(operation, given);
      const context = await connection.open();
      const caller = callerOf(context, host, request.mcpReq._meta);
      const binding = await bind(context, args, request).catch((error): Binding => {
        // If an argument is invalid too, throw that error, which is the more useful one.
        operation.parse(args, caller);
        if (!operation.local || !operation.isGlobal?.(args)) throw error;
        return { project: NO_PROJECT, how: "" };
      });
      if (!binding) return undefined;
      const key = `${binding.project.id} ${caller.session?.id}`;
      const isFirst = !connection.greeted.has(key) && binding.project !== NO_PROJECT;
      // Mark the key before composing the brief, so that only one of several concurrent calls gets
      // it.
      connection.greeted.add(key);
      if (isFirst) {
        greeting = key;
        const isGiven = operation === brief || connection.instructed === binding.project.id;
        before = `${await opening(context, binding, caller, isGiven)}\n\n`;
      }
      const output = await perform(context, binding.project, operation, args, caller);
      if (operation.effect !== "reads" && !operation.local) connection.afterWrite?.();
      const text = operation.text(output, context.env.now());
      return { text: operation === brief ? `${text}\n${before}`.trim() : before + text };
    } catch (error) {
      // If the brief does not reach the model with this error, unmark the key so the next call gets
      // it.
      if (isPrompt || operation === brief) before = "";
      if (greeting && !before) connection.greeted.delete(greeting);
      return { text: before + failureText(error), failure: codeOf(error) };
    }
  };

  server.setRequestHandler("tools/list", () => ({ tools: operations.map(toolOf) }));
  server.setRequestHandler("tools/call", async ({ params }, request) => {
    const operation = operations.find(({ name }) => name === params.name);
    if (!operation) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool "${params.name}"`);
    }
    const result = await call(operation, params.arguments ?? {}, request);
    if (!result) return needRoots();
    return { ...result.failure && { isError: true }, content: [textContent(result.text)] };
  });
  server.setRequestHandler("prompts/list", () => ({
    prompts: PROMPTS.map(({ operation: { name }, ...prompt }) => ({ name, ...prompt })),
  }));
  server.setRequestHandler(
    "prompts/get",
    async ({ params: { name, arguments: args = {} } }, request) => {
      const prompt = PROMPTS.find(({ operation }) => operation.name === name);
      if (!prompt) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown prompt "${name}"`);
      }
      const result = await call(prompt.operation, args, request, true);
      if (!result) return needRoots();
      const { text, failure } = result;
      if (!failure) return { messages: [{ role: "user" as const, content: textContent(text) }] };
      const { InvalidParams, InternalError } = ProtocolErrorCode;
      throw new ProtocolError(
        CALLERS_FAULTS.includes(failure) ? InvalidParams : InternalError,
        text,
      );
    },
  );
  return server;
}

/** Returns the client's name from its first message, in either generation of the protocol. */
export function clientNameIn(message: unknown): string | undefined {
  const { clientInfo, _meta } = asFields(asFields(message).params);
  return firstText(
    asFields(clientInfo ?? asFields(_meta)["io.modelcontextprotocol/clientInfo"]).name,
  );
}
