// The AI SDK's agent, when its process dies in a tool, and when the model's stream ends in a call.

import assert from "node:assert/strict";
import { createOpenAI } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { z } from "zod";

function build(text, execute) {
  async function fetch(_, { body }) {
    const call = {
      index: 0,
      id: "1",
      type: "function",
      function: { name: "charge", arguments: text },
    };
    const { messages, stream } = JSON.parse(body);
    const message = {
      role: "assistant",
      content: "",
      tool_calls: messages.length > 1 ? [] : [call],
    };
    const finish_reason = stream ? null : "tool_calls";
    const answer = { choices: [{ index: 0, message, delta: message, finish_reason }] };
    return stream ? new Response(`data: ${JSON.stringify(answer)}\n\n`) : Response.json(answer);
  }
  return new ToolLoopAgent({
    model: createOpenAI({ apiKey: "none", fetch }).chat("any"),
    tools: { charge: tool({ inputSchema: z.object({ order: z.string() }), execute }) },
  });
}

// A tool that never returns stands for a crash in it.
const [saved, charged] = [[], Promise.withResolvers()];
const crashing = build('{"order": "1042"}', () => new Promise(() => charged.resolve()));
crashing.generate({ prompt: "Pay.", onStepFinish: (step) => saved.push(step) });
await charged.promise;
assert.deepEqual(saved, []);
console.log("charge has run, and no step has been handed over to be saved.");

const result = await build('{"order": "10', assert.fail).stream({ prompt: "Pay." });
const parts = (await Array.fromAsync(result.stream)).map(({ type }) => type);
assert.ok(!parts.includes("error") && !parts.includes("tool-result"), String(parts));
console.log(`The stream ended in a call, with no error. The reason: ${await result.finishReason}.`);
