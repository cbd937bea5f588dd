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
import { briefOperation } from "../operations/brief.ts";
import { distillOperation } from "../operations/distill.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { performOperation } from "../operations/perform.ts";
import { toolOperations } from "../operations/table.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import { codeOf, describeError, Failure, type FailureCode } from "../system/errors.ts";
import { asFields, asList, type Fields, firstText } from "../system/json.ts";
import { VERSION } from "../system/version.ts";
import { readArguments } from "./arguments.ts";
import { bindForHttp, bindForStdio, type ProjectBinding } from "./project_binding.ts";
import { firstResultPrefix, INSTRUCTIONS, toolCaller } from "./fallback_brief.ts";
import { toolDefinition } from "./tools.ts";

/** One client's connection. */
export interface Connection {
  /** Opens a fresh context for one call. */
  openContext(): Promise<Context>;
  /** Called after a tool has changed the memory. */
  afterWrite?(): void;
  /** The host, as recognised from the client's name. */
  host?: Host;
  /** True over HTTP, where the client's folders may be on another machine. */
  isHttp: boolean;
  /** True if the host also runs another carryover server. This one then offers no tools. */
  isRedundant?: boolean;
  /**
   * The "PROJECT SESSION" keys that have had their brief on this connection. Every call adds its
   * key again, which lets the HTTP transport expire idle keys.
   */
  briefedKeys: { has(key: string): boolean; add(key: string): void; delete(key: string): void };
  /** The id of the project whose brief was delivered in the server's `instructions`. */
  briefedInInstructions?: string;
}

const ROOTS_TIMEOUT_MS = 1000;
/** The failures that the caller could avoid with other arguments. */
const CALLER_ERROR_CODES: FailureCode[] = ["USAGE", "NO_PROJECT", "NOT_FOUND", "REFUSED"];

const PROJECT_ARGUMENT = { name: "project", description: "Path or id" };
const PROMPTS = [
  {
    operation: briefOperation,
    description: "This project's traps, decisions and last handoff",
    arguments: [{ name: "query", description: "The task" }, PROJECT_ARGUMENT],
  },
  {
    operation: distillOperation,
    description: distillOperation.description,
    arguments: [PROJECT_ARGUMENT],
  },
];

const rootUris = (answer: unknown): string[] =>
  asList(asFields(answer).roots).flatMap((root) => firstText(asFields(root).uri) ?? []);

/** Returns the host that an MCP client's name belongs to. */
export function hostForClient(client: string | undefined): Host | undefined {
  return HOSTS.find(({ mcp }) => client && mcp.clientNamePattern?.test(client));
}

/**
 * Returns a function that gets the client's roots (its workspace folders), and caches them. In the
 * "legacy" era of the protocol, the server sends the client a request. In later revisions it must
 * reply with "input required", and the client repeats the call with the roots: the function returns
 * undefined when that reply is needed.
 */
function createRootsGetter(
  server: Server,
  era: string,
): (request: ServerContext) => Promise<string[] | undefined> {
  let cachedRoots: Promise<string[]> | undefined;
  server.setNotificationHandler(
    "notifications/roots/list_changed",
    () => void (cachedRoots = undefined),
  );
  return async ({ mcpReq }) => {
    if (era === "legacy") {
      if (!server.getClientCapabilities()?.roots) return [];
      return await (cachedRoots ??= server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS }).then(
        rootUris,
        () => [],
      ));
    }
    if (mcpReq.inputResponses) cachedRoots = Promise.resolve(rootUris(mcpReq.inputResponses.roots));
    const supportsRoots = asFields(asFields(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]).roots;
    return supportsRoots ? await cachedRoots : [];
  };
}

/** Returns the server's instructions, with the brief added for hosts of the "instructions" tier. */
async function instructionsFor(connection: Connection, host: Host | undefined): Promise<string> {
  if (host?.tier !== "instructions" || connection.isHttp) return INSTRUCTIONS;
  try {
    const context = await connection.openContext();
    const { project } = await bindForStdio(context, { roots: [] });
    const { text } = await performOperation(
      context,
      project,
      briefOperation,
      {},
      toolCaller(context, host),
    );
    if (host.mcp.instructions === "yes") connection.briefedInInstructions = project.id;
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
  if (connection.isRedundant) return new Server({ name: SERVER_NAME, version: VERSION });
  const { host } = connection;
  const operations = toolOperations().filter(({ runsOnClient }) =>
    !runsOnClient || !connection.isHttp
  );
  const server = new Server({ name: SERVER_NAME, version: VERSION }, {
    capabilities: { tools: {}, prompts: {} },
    instructions: await instructionsFor(connection, host),
  });
  const getRoots = createRootsGetter(server, era);
  const bind = async (
    context: Context,
    args: Fields,
    request: ServerContext,
  ): Promise<ProjectBinding | undefined> => {
    if (typeof (args.project ?? "") !== "string") {
      throw new Failure("USAGE", "Invalid argument: project must be of type string");
    }
    const projectArgument = firstText(args.project);
    if (connection.isHttp) return bindForHttp(context, projectArgument);
    const roots = projectArgument ? [] : await getRoots(request);
    return roots &&
      await bindForStdio(context, {
        projectArgument,
        roots,
        isCwdUnreliable: host?.mcp.mayStartInWrongFolder,
      });
  };
  const rootsRequired = (): InputRequiredResult =>
    inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });

  /** Runs a tool or a prompt. Returns undefined if the client must first be asked for its roots. */
  const runCall = async (
    operation: UserOperation,
    rawArguments: Fields,
    request: ServerContext,
    isPrompt = false,
  ): Promise<{ text: string; failure?: FailureCode } | undefined> => {
    let prefix = "";
    let markedKey: string | undefined;
    try {
      const args = readArguments(operation, rawArguments);
      const context = await connection.openContext();
      const caller = toolCaller(context, host, request.mcpReq._meta);
      const binding = await bind(context, args, request).catch((error): ProjectBinding => {
        // If an argument is invalid too, throw that error, which is the more useful one.
        operation.parse(args, caller);
        if (!operation.runsOnClient || !operation.isGlobal?.(args)) throw error;
        return { project: NO_PROJECT, source: "" };
      });
      if (!binding) return undefined;
      const key = `${binding.project.id} ${caller.session?.id}`;
      const isFirst = !connection.briefedKeys.has(key) && binding.project !== NO_PROJECT;
      // Mark the key before composing the brief, so that only one of several concurrent calls gets
      // it.
      connection.briefedKeys.add(key);
      if (isFirst) {
        markedKey = key;
        const isBriefDelivered = operation === briefOperation ||
          connection.briefedInInstructions === binding.project.id;
        prefix = `${await firstResultPrefix(context, binding, caller, isBriefDelivered)}\n\n`;
      }
      const output = await performOperation(context, binding.project, operation, args, caller);
      if (operation.effect !== "reads" && !operation.runsOnClient) connection.afterWrite?.();
      const text = operation.formatText(output, context.env.now());
      return { text: operation === briefOperation ? `${text}\n${prefix}`.trim() : prefix + text };
    } catch (error) {
      // If the brief does not reach the model with this error, unmark the key so the next call gets
      // it.
      if (isPrompt || operation === briefOperation) prefix = "";
      if (markedKey && !prefix) connection.briefedKeys.delete(markedKey);
      return { text: prefix + failureText(error), failure: codeOf(error) };
    }
  };

  server.setRequestHandler("tools/list", () => ({ tools: operations.map(toolDefinition) }));
  server.setRequestHandler("tools/call", async ({ params }, request) => {
    const operation = operations.find(({ name }) => name === params.name);
    if (!operation) {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool "${params.name}"`);
    }
    const result = await runCall(operation, params.arguments ?? {}, request);
    if (!result) return rootsRequired();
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
      const result = await runCall(prompt.operation, args, request, true);
      if (!result) return rootsRequired();
      const { text, failure } = result;
      if (!failure) return { messages: [{ role: "user" as const, content: textContent(text) }] };
      const { InvalidParams, InternalError } = ProtocolErrorCode;
      throw new ProtocolError(
        CALLER_ERROR_CODES.includes(failure) ? InvalidParams : InternalError,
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
