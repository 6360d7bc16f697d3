// A Mastra agent whose process dies in a tool, and one whose model runs out of tokens in a call.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { LibSQLStore } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { z } from "zod";

process.env.MASTRA_TELEMETRY_DISABLED = "1";
let atLimit = false;
// The model calls charge, unless the messages show a result.
const server = createServer(async (request, response) => {
  const done = (await json(request)).messages.some(({ role }) => role === "tool");
  const called = { name: "charge", arguments: atLimit ? '{"order": "10' : '{"order": "1042"}' };
  const tool_calls = done ? [] : [{ id: crypto.randomUUID(), type: "function", function: called }];
  const message = { role: "assistant", content: done ? "Done." : null, tool_calls };
  const finish_reason = done ? "stop" : atLimit ? "length" : "tool_calls";
  response.end(JSON.stringify({ choices: [{ message, finish_reason }] }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

function build(execute) {
  const inputSchema = z.object({ order: z.string() });
  const agent = new Agent({
    id: "agent",
    name: "agent",
    instructions: "Pay.",
    model: { id: "any/any", url: `http://127.0.0.1:${server.address().port}`, apiKey: "none" },
    tools: { charge: createTool({ id: "charge", description: "Charges.", inputSchema, execute }) },
    memory: new Memory(),
  });
  const storage = new LibSQLStore({ id: "store", url: "file:mastra.db" });
  return new Mastra({ agents: { agent }, storage, logger: false }).getAgent("agent");
}
const thread = () => ({ memory: { thread: crypto.randomUUID(), resource: "user" } });
let charges = 0;

// A tool that never returns leaves the store as a crash would.
const [options, charged] = [thread(), Promise.withResolvers()];
build(() => new Promise(() => charged.resolve(++charges))).generate("Pay.", options);
await charged.promise;
await build(async () => ++charges).generate("Are you still there?", options);
assert.equal(charges, 2);
console.log("After a crash in charge, the next message charged again.");

atLimit = true;
const result = await build(async () => ++charges).generate("Pay.", thread());
assert.deepEqual([charges, result.error], [2, undefined]);
console.log(`At the token limit, it ended with no error and no charge: ${result.finishReason}.`);
process.exit(0);
