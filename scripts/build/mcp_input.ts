/** Returns the stdin text with which an MCP client does the handshake and calls one tool. */
export function toolCallInput(client: string, name: string, args: object): string {
  const clientInfo = { name: client, version: "1" };
  return [
    {
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
    },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name, arguments: args } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
}
