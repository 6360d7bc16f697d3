// Serves a run's tools over MCP, with the official SDK: "#resume-conformance/mcp".

import { once } from "node:events";
import { createServer } from "node:http";
import { Unsupported } from "#resume-conformance";

/** @import { AddressInfo } from "node:net" */
/** @import { Tool } from "#resume-conformance/types" */

/**
 * The address of a streamable HTTP server on loopback. It runs in the worker, so a kill ends it
 * too, as it would a server that the application had started.
 * @param {Tool[]} tools
 * @param {string[]} clientPackages Without these or the SDK, the trial is `unsupported`.
 */
export async function serveOverMcp(tools, ...clientPackages) {
  const absent = [...clientPackages, "@modelcontextprotocol/sdk", "zod"].filter(isAbsent);
  if (absent.length) throw new Unsupported(`it needs ${absent.join(" and ")} from npm`);
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const http = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const { orderSchema: inputSchema } = await import("#resume-conformance/zod");

  // With no sessions, the SDK wants a new server for each request.
  const listener = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "orders", version: "1" });
    for (const { name, description, call } of tools) {
      server.registerTool(name, { description, inputSchema }, async ({ order }) => ({
        content: [{ type: "text", text: await call(order) }],
      }));
    }
    const transport = new http.StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(request, response);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${/** @type {AddressInfo} */ (listener.address()).port}/mcp`;
}

/** @param {string} name */
function isAbsent(name) {
  try {
    return !import.meta.resolve(name);
  } catch {
    return true;
  }
}
