// LangChain.js's agent, when a call is cut off, a message comes early, or an answer does not fit.

import assert from "node:assert/strict";
import { Command } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";

const charged = [];
let sent = [];

/** Each turn is the arguments of the model's calls. After the last turn it is done. */
function build(turns, { approval = true, finish_reason = "tool_calls" } = {}) {
  async function fetch(_, { body }) {
    const { messages, stream } = JSON.parse(body);
    sent = messages.map(({ role }) => role);
    const turn = turns[sent.filter((role) => role === "assistant").length] ?? [];
    const tool_calls = turn.map((text, index) => ({
      index,
      id: crypto.randomUUID(),
      type: "function",
      function: { name: "charge", arguments: text },
    }));
    const message = { role: "assistant", content: "", tool_calls };
    const answer = { choices: [{ index: 0, message, delta: message, finish_reason }] };
    return stream ? new Response(`data: ${JSON.stringify(answer)}\n\n`) : Response.json(answer);
  }
  const schema = z.object({ order: z.string() });
  return createAgent({
    model: new ChatOpenAI({ model: "any", apiKey: "none", configuration: { fetch } }),
    tools: [tool(({ order }) => String(charged.push(order)), { name: "charge", schema })],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { charge: approval } })],
    checkpointer: SqliteSaver.fromConnString(":memory:"),
  });
}
const config = { configurable: { thread_id: "1" } };
const pay = { messages: [{ role: "user", content: "Pay." }] };
const approve = (count) =>
  new Command({ resume: { decisions: Array(count).fill({ type: "approve" }) } });
const [first, second, cut] = ['{"order": "1042"}', '{"order": "7"}', '{"order": "10'];

let agent = build([[cut]], { approval: false, finish_reason: null });
await Array.fromAsync(await agent.stream(pay, { ...config, streamMode: "messages" }));
assert.deepEqual(charged.splice(0), ["10"]);
console.log("The stream ended inside order 1042, and order 10 was charged.");

await build([[cut]], { approval: false, finish_reason: "length" }).invoke(pay, config);
assert.deepEqual(charged, []);
console.log("At the token limit, the agent ended with no error and no charge.");

agent = build([[first]]);
await agent.invoke(pay, config);
await agent.invoke(pay, config);
assert.deepEqual(sent, ["user", "assistant", "user"]);
console.log("A new message was sent behind a call that has no result, which the API refuses.");

agent = build([[first, second]]);
await agent.invoke(pay, config);
await assert.rejects(agent.invoke(approve(1), config));
await assert.rejects(agent.invoke(approve(2), config), /decisions \(1\)/);
console.log("After one decision for two calls, two decisions were refused as one.");

agent = build([[first], [second]]);
await agent.invoke(pay, config);
await agent.invoke(approve(1), config);
await agent.invoke(approve(1), config);
assert.deepEqual(charged.splice(0), ["1042", "7"]);
console.log("The yes to order 1042 came twice, and order 7 was charged too.");

await build([]).invoke(approve(1), config);
console.log("A yes to a thread that does not exist returned with no error.");
