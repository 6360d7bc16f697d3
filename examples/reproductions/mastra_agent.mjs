// Mastra's agents, plain and durable: after a crash, at the token limit, and on a repeated yes.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { json } from "node:stream/consumers";
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { createDurableAgent } from "@mastra/core/agent/durable";
import { createTool } from "@mastra/core/tools";
import { LibSQLStore } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { z } from "zod";

process.env.MASTRA_TELEMETRY_DISABLED = "1";
let [atLimit, wanted, stall] = [false, 1, null];
// The model calls charge, until the messages show as many results as are wanted.
const server = createServer(async (request, response) => {
  const { messages, stream } = await json(request);
  const done = messages.filter(({ role }) => role === "tool").length >= wanted;
  if (done && stall) return stall();
  const called = { name: "charge", arguments: atLimit ? '{"order": "10' : '{"order": "1042"}' };
  const tool_calls = done ? [] : [{ id: crypto.randomUUID(), type: "function", function: called }];
  const message = { role: "assistant", content: done ? "Done." : null, tool_calls };
  const finish_reason = done ? "stop" : atLimit ? "length" : "tool_calls";
  if (!stream) return response.end(JSON.stringify({ choices: [{ message, finish_reason }] }));
  const delta = { ...message, tool_calls: tool_calls.map((call) => ({ ...call, index: 0 })) };
  response.end(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);
});
await once(server.listen(0, "127.0.0.1"), "listening");

function build(execute, { durable, requireApproval } = {}) {
  const inputSchema = z.object({ order: z.string() });
  const agent = new Agent({
    id: "agent",
    name: "agent",
    instructions: "Pay.",
    model: { id: "any/any", url: `http://127.0.0.1:${server.address().port}`, apiKey: "none" },
    tools: {
      charge: createTool({
        id: "charge",
        description: "Charges.",
        inputSchema,
        execute,
        requireApproval,
      }),
    },
    memory: new Memory(),
  });
  const storage = new LibSQLStore({ id: "store", url: "file:mastra.db" });
  const agents = { agent: durable ? createDurableAgent({ agent }) : agent };
  const recovery = { durableAgents: "auto" };
  return new Mastra({ agents, storage, recovery, logger: false }).getAgent("agent");
}
const thread = () => ({ memory: { thread: crypto.randomUUID(), resource: "user" } });
const yesTo = ({ runId, suspendPayload }) => ({ runId, toolCallId: suspendPayload.toolCallId });
let charges = 0;
const charge = async () => ++charges;

for (const durable of [false, true]) {
  const kind = durable ? "Durable" : "Plain";
  // A tool that never returns leaves the store as a crash would.
  [charges, atLimit, wanted] = [0, false, 1];
  const [options, charged] = [thread(), Promise.withResolvers()];
  const neverReturns = () => new Promise(() => charged.resolve(++charges));
  build(neverReturns, { durable }).generate("Pay.", options);
  await charged.promise;
  await build(charge, { durable }).generate("Are you still there?", options);
  assert.equal(charges, 2);
  console.log(`${kind}: after a crash in charge, the next message charged again.`);

  [charges, atLimit] = [0, true];
  const result = await build(charge, { durable }).generate("Pay.", thread());
  assert.deepEqual([charges, result.error], [0, undefined]);
  console.log(`${kind}: at the token limit, no error and no charge: ${result.finishReason}.`);

  [atLimit, wanted] = [false, 2];
  const agent = build(charge, { durable, requireApproval: true });
  const yes = yesTo(await agent.generate("Pay twice.", thread()));
  await agent.approveToolCallGenerate(yes);
  await agent.approveToolCallGenerate(yes).catch(() => {});
  assert.equal(charges, durable ? 2 : 1);
  console.log(`${kind}: the first call's yes came twice, and ${charges} of 2 calls ran.`);
}

// A model that never answers after the approved call leaves the store as a crash would.
[charges, wanted] = [0, 1];
const crashed = build(charge, { requireApproval: true });
const yes = yesTo(await crashed.generate("Pay.", thread()));
await new Promise((resolve) => {
  stall = resolve;
  crashed.approveToolCallGenerate(yes);
});
stall = null;
// In place of waiting 60 s.
new DatabaseSync("mastra.db").exec("UPDATE mastra_workflow_run_owners SET leaseExpiresAt = 0");
const recovery = await build(charge, { requireApproval: true }).recoverResume({ runId: yes.runId });
await recovery.getFullOutput();
assert.equal(charges, 2);
console.log("recoverResume ran the approved call again, though it had returned.");
process.exit(0);
