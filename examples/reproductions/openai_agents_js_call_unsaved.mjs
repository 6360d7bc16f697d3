// While a tool of the OpenAI Agents SDK runs, nothing that can be stored shows its call.

import assert from "node:assert/strict";
import { Agent, MemorySession, run, setTracingDisabled, tool, Usage } from "@openai/agents";
import { z } from "zod";

setTracingDisabled(true);
const call = { type: "function_call", callId: "1", name: "charge", arguments: '{"order": "1042"}' };
const model = { getResponse: async () => ({ usage: new Usage(), output: [call] }) };
const charged = Promise.withResolvers();
// A tool that never returns stands for a crash in it.
const execute = () => new Promise(() => charged.resolve());
const parameters = z.object({ order: z.string() });
const tools = [tool({ name: "charge", description: "Charges.", parameters, execute })];

const session = new MemorySession();
run(new Agent({ name: "agent", model, tools }), "Pay.", { session });
await charged.promise;
assert.ok((await session.getItems()).every(({ type }) => type !== "function_call"));
console.log("charge has run. There is no result to store, and even a session lacks the call.");
