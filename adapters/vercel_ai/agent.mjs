// The AI SDK's `ToolLoopAgent`, with its messages in a file after each call.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import manifest from "ai/package.json" with { type: "json" };
import { finished, parked } from "#resume-conformance";
import { serveOverMcp } from "#resume-conformance/mcp";
import { orderSchema as inputSchema } from "#resume-conformance/zod";

/** @import { ModelMessage } from "ai" */
/** @import { AgentAdapter, AgentRun, Decision, Tool } from "#resume-conformance/types" */

// Version 7 brought `toolApproval` and `responseMessages`.
const BEFORE_7 = Number.parseInt(manifest.version, 10) < 7;
const LEFT_TO_APPLICATION =
  "the application stores the messages, and must add each answer only once";

/** @implements {AgentAdapter} */
export default class AiSdkAgent {
  kind = "agent";
  supports = ["streaming", "typed-state", "retries", "mcp"];
  lacks = {
    "kill-in-step": "a ToolLoopAgent saves nothing, and the docs refer to WorkflowAgent for that",
    "edited-arguments": "a call can only be approved or denied",
    "sub-agent": "the docs say that a subagent's tools cannot ask for approval",
    breakpoint: "a run pauses only for an approval",
    "named-start": "a call has no id of a run or a thread",
    cancel: "the application chooses what to store of a call that was cancelled",
    fork: "the SDK keeps no earlier state to go back to",
    handoff: "the SDK has no tool that hands a conversation over",
    "damage-store": "the application stores the messages",
    "erase-store": "the application stores the messages",
    "repeated-replies": LEFT_TO_APPLICATION,
    "concurrent-replies": LEFT_TO_APPLICATION,
  };

  /** @param {AgentRun} run */
  start(run) {
    return this.sendMessage(run, run.message);
  }

  /** @param {AgentRun} run @param {string} content */
  sendMessage(run, content) {
    return converse(run, { role: "user", content });
  }

  /** @param {AgentRun} run @param {Decision[]} decisions */
  decide(run, decisions) {
    const type = /** @type {const} */ ("tool-approval-response");
    const content = decisions.map(({ asked, approved }) => ({
      type,
      approvalId: asked.address,
      approved,
    }));
    return converse(run, { role: "tool", content });
  }
}

/** @param {Tool[]} given */
function inProcess(given) {
  const tools = given.map(({ name, description, call }) => [
    name,
    tool({
      description,
      inputSchema,
      execute: ({ order }, { toolCallId }) => call(order, toolCallId),
    }),
  ]);
  return Object.fromEntries(tools);
}

/** @param {Tool[]} given */
async function overMcp(given) {
  const url = await serveOverMcp(given, "@ai-sdk/mcp");
  const { createMCPClient } = await import("@ai-sdk/mcp");
  return (await createMCPClient({ transport: { type: "http", url } })).tools();
}

/** @param {AgentRun} run */
async function build(run) {
  const gated = run.tools.filter((each) => each.needsApproval);
  const tools = run.mcp ? await overMcp(run.tools) : inProcess(run.tools);
  if (BEFORE_7) for (const { name } of gated) tools[name].needsApproval = true;
  return new ToolLoopAgent({
    model: createOpenAI({ baseURL: run.modelUrl, apiKey: "none" }).chat("any"),
    tools,
    maxRetries: run.retries ? 3 : undefined,
    toolApproval: Object.fromEntries(
      gated.map(({ name }) => [name, /** @type {const} */ ("user-approval")]),
    ),
  });
}

/** @param {AgentRun} run @param {ModelMessage} message */
async function converse(run, message) {
  const file = `${run.store}/messages.json`;
  const messages = [...(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []), message];
  const agent = await build(run);
  const result = await agent[run.streaming ? "stream" : "generate"]({ messages });
  // A stream does not throw. It tells of an error in one of its parts.
  if ("fullStream" in result)
    for await (const part of result.fullStream) if (part.type === "error") throw part.error;
  const added = BEFORE_7 ? (await result.response).messages : await result.responseMessages;
  writeFileSync(file, JSON.stringify([...messages, ...added]));
  const asked = (await result.content)
    .filter((part) => part.type === "tool-approval-request")
    .map(({ toolCall, approvalId }) => ({
      prompt: inputSchema.parse(toolCall.input).order,
      address: approvalId,
    }));
  return asked.length ? parked(asked) : finished();
}
