/** The MCP server that both fronts serve. */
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
  /** The context for a call. */
  open(): Promise<Context>;
  /** Is told that a tool has changed the memory. */
  afterWrite?(): void;
  /** The host that the client's name stands for. */
  host?: Host;
  /** Set over HTTP, where the client's folders are not ours. */
  served: boolean;
  /** Set when the host has a second server of ours. This one then offers nothing. */
  spare?: boolean;
  /** The projects whose brief this connection has had. Every call adds its project anew. */
  greeted: { has(key: string): boolean; add(key: string): void; delete(key: string): void };
  /** The project whose brief the model has from `instructions`. */
  instructed?: string;
}

const ROOTS_PATIENCE = 1000;
/** The failures that other arguments would avoid. */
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

export function hostNamed(client: string | undefined): Host | undefined {
  return HOSTS.find(({ mcp }) => client && mcp.client?.test(client));
}

/** Returns a function for the client's roots. Undefined from it means "ask, and be called again". */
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

async function instructionsFor(connection: Connection, host: Host | undefined): Promise<string> {
  if (host?.tier !== "instructions" || connection.served) return INSTRUCTIONS;
  try {
    const context = await connection.open();
    const { project } = await bindHere(context, { roots: [] });
    const { text } = await perform(context, project, brief, {}, callerOf(context, host));
    if (host.mcp.instructions === "yes") connection.instructed = project.id;
    return `${INSTRUCTIONS}\n\n${text}`;
  } catch {
    // The first tool call says what is wrong.
    return INSTRUCTIONS;
  }
}

const failureText = (error: unknown): string => `${codeOf(error)}: ${describeError(error)}`;

/** No structuredContent: where it is present, several hosts show the model nothing else. */
const textContent = (text: string): TextContent => ({ type: "text", text: text.toWellFormed() });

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

  /** Gives undefined when the client must first be asked for its roots. */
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
        // A wrong argument is the more useful thing to hear of.
        operation.parse(args, caller);
        if (!operation.local || !operation.isGlobal?.(args)) throw error;
        return { project: NO_PROJECT, how: "" };
      });
      if (!binding) return undefined;
      const key = `${binding.project.id} ${caller.session?.id}`;
      const isFirst = !connection.greeted.has(key) && binding.project !== NO_PROJECT;
      // Noted before the brief is made, so that only one of several calls at once brings it.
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
      // A brief that reaches no model is still due.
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

/** The client's name in an opening message of either handshake. */
export function clientNameIn(message: unknown): string | undefined {
  const { clientInfo, _meta } = asFields(asFields(message).params);
  return firstText(
    asFields(clientInfo ?? asFields(_meta)["io.modelcontextprotocol/clientInfo"]).name,
  );
}
