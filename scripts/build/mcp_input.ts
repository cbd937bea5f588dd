/** Returns the stdin text with which an MCP client does the handshake and sends one request. */
export function requestInput(client: string, method: string, params: object): string {
  const clientInfo = { name: client, version: "1" };
  return [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
    },
    { method: "notifications/initialized" },
    { id: 2, method, params },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
}

/** The same for a request that calls a tool. */
export function toolCallInput(client: string, name: string, args: object): string {
  return requestInput(client, "tools/call", { name, arguments: args });
}
