/** Calls to a carryover server. Loaded only outside local mode. */
import type { Context } from "../../home/context.ts";
import { saveServerAuthorName } from "../../projects/author.ts";
import type { Identity } from "../../projects/projects.ts";
import { deadlineIn, signalAt } from "../../system/deadline.ts";
import { describeError, Failure, type FailureCode } from "../../system/errors.ts";
import { asFields, firstText, parseJson } from "../../system/json.ts";
import { oneLine } from "../../text/sanitise.ts";
import { certificateRemedy, isCertificateFailure, trustingClient } from "./certificates.ts";
import { checkProtocol, isProtocolMismatch, PROTOCOL } from "./protocol.ts";

const REQUEST_TIMEOUT_MS = 10_000;

const ADDRESS_REMEDY =
  "check that the server is running, and that its address is right (carryover config set url ADDRESS)";
const TOKEN_REMEDY =
  "make a token on the server with carryover token add NAME, and set CARRYOVER_TOKEN to it here";

/** Makes the error for a call that did not run. With its code, writes stay queued. */
function callFailure(problem: string, remedy: string): Failure {
  return Object.assign(new Failure("REMOTE_UNREACHABLE", `${problem}; ${remedy}`), { remedy });
}

function unreachable({ config }: Context, reason: string, remedy = ADDRESS_REMEDY): Failure {
  return callFailure(`Cannot reach the server at ${config.url}: ${reason}`, remedy);
}

/** Returns what the user should do about an error of `pingServer`. */
export function remedyOf(error: unknown): string {
  const message = describeError(error);
  if (isProtocolMismatch(message)) return "install the same release of carryover on both machines";
  // The server's own refusals say what to change.
  return firstText(asFields(error).remedy) ?? "on the server, do as its message says";
}

async function request(context: Context, route: string, body?: object): Promise<unknown> {
  const { config, env } = context;
  if (!config.url) throw new Failure("INVALID_CONFIG", config.writesBlocked ?? "No url is set");
  const token = env.variables.CARRYOVER_TOKEN?.trim();
  // Checked here because the runtime's error for an invalid header would quote the token.
  if (token && /[^!-~]/.test(token)) {
    throw callFailure("CARRYOVER_TOKEN is not plain ASCII", TOKEN_REMEDY);
  }
  let response: Response;
  let text: string;
  let client: Deno.HttpClient | undefined;
  try {
    if (/^https:/i.test(config.url)) client = trustingClient(env);
    response = await fetch(config.url.replace(/(?:\/mcp)?\/*$/, route), {
      method: body ? "POST" : "GET",
      headers: {
        "content-type": "application/json",
        ...token && { authorization: `Bearer ${token}` },
      },
      // The call is wrapped in `request`, so that an old server without protocol versions runs
      // nothing.
      body: body && JSON.stringify({ protocol: PROTOCOL, request: body }),
      redirect: "error",
      client,
      signal: signalAt(deadlineIn(REQUEST_TIMEOUT_MS, context.deadline)),
    });
    text = await response.text();
  } catch (error) {
    // The reason, such as a refused connection or an unknown certificate, is in the cause.
    const reason = describeError(error instanceof Error && error.cause || error);
    throw unreachable(
      context,
      reason,
      isCertificateFailure(reason) ? certificateRemedy(env, reason) : undefined,
    );
  } finally {
    client?.close();
  }
  if (response.status === 401) {
    const problem = token
      ? "does not accept the token in CARRYOVER_TOKEN, which may be mistyped or revoked"
      : "needs a token, and CARRYOVER_TOKEN is not set";
    throw callFailure(`The server at ${config.url} ${problem}`, TOKEN_REMEDY);
  }
  const reply = asFields(parseJson(text));
  const { code, message } = asFields(reply.error);
  const isResult = response.ok && "result" in reply;
  if (!isResult && typeof code !== "string") {
    throw unreachable(context, `it answered ${response.status}`);
  }
  checkProtocol(reply.protocol, "server");
  saveServerAuthorName(env, firstText(reply.author));
  if (isResult) return reply.result;
  throw new Failure(code as FailureCode, oneLine(firstText(message, code) ?? "", 1000));
}

/** Runs a named call on the server. Only the project's identity is sent, never a path. */
export function callServer<T>(
  context: Context,
  { id, name, remote, root }: Identity,
  call: string,
  input: unknown,
  caller?: object,
): Promise<T> {
  const project = { id, name, remote, root };
  return request(context, "/api", {
    call,
    project,
    input,
    caller,
    places: context.places,
    branches: context.clientBranches,
  }) as Promise<T>;
}

/** Fails unless the server answers and accepts our token. */
export async function pingServer(context: Context): Promise<void> {
  await request(context, "/api");
}
