// A Mastra `Agent` with `requireApproval` tools, and `Memory` on `LibSQLStore`.

import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { Memory } from "@mastra/memory";
import { finished, parked } from "#resume-conformance";
import { serveOverMcp } from "#resume-conformance/mcp";
import { orderSchema as inputSchema } from "#resume-conformance/zod";
import { damageNewest, openStore } from "./store.mjs";

/** @import { Config } from "@mastra/core" */
/** @import { AgentAdapter, AgentRun, Damage, Decision, Tool } from "#resume-conformance/types" */

export const lacks = {
  "edited-arguments": "a call can only be approved or declined",
  fork: "an agent's snapshot is deleted when its run ends",
  handoff: "an agent delegates to others, and has no tool that hands a conversation over",
  breakpoint: "a run pauses only for an approval, or where a tool calls `suspend`",
};

/** @implements {AgentAdapter} */
export default class MastraAgent {
  kind = "agent";
  supports = [
    "sub-agent",
    "streaming",
    "concurrent-replies",
    "write-faults",
    "named-start",
    "typed-state",
    "cancel",
    "retries",
    "mcp",
  ];
  /** @type {Record<string, string>} */
  lacks = {
    ...lacks,
    "kill-in-step":
      "a plain Agent saves a run only when it pauses: see mastra/durable-agent and mastra/recover-resume",
  };
  /** @type {any} */
  agent;

  /** @param {AgentRun} run */
  async open(run) {
    const sub = run.subAgent;
    const agents = sub
      ? { [sub.name]: await build(run, sub.name, sub.tools, { description: sub.description }) }
      : {};
    const main = await build(run, "main", run.tools, { agents, memory: new Memory() });
    const storage = await openStore(run);
    this.mastra = new Mastra({ ...this.settings(main), storage });
    this.agent = this.mastra.getAgent("main");
  }

  /** @param {Agent} main @returns {Config} */
  settings(main) {
    return { agents: { main } };
  }

  /** @param {AgentRun} run */
  start(run) {
    return this.sendMessage(run, run.message);
  }

  /** @param {AgentRun} run @param {string} text */
  async sendMessage(run, text) {
    const options = { memory: { thread: run.id, resource: "user" }, abortSignal: run.signal };
    if (!run.streaming) return outcome(run, await this.agent.generate(text, options));
    return outcome(run, await (await this.stream(text, options)).getFullOutput());
  }

  /** @param {string} text @param {object} options */
  stream(text, options) {
    return this.agent.stream(text, options);
  }

  /** A run shows one waiting call at a time. @param {AgentRun} run @param {Decision[]} decisions */
  async decide(run, decisions) {
    let output;
    for (const { asked, approved } of decisions) {
      const method = approved ? "approveToolCallGenerate" : "declineToolCallGenerate";
      output = await this.agent[method](asked.address);
    }
    return outcome(run, output);
  }

  /** @param {AgentRun} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageNewest(run, damage);
  }
}

/** @param {Tool[]} given */
function inProcess(given) {
  const tools = given.map(({ name, description, needsApproval, call }) => [
    name,
    createTool({
      id: name,
      description,
      inputSchema,
      requireApproval: needsApproval,
      execute: ({ order }, context) => call(order, context?.agent?.toolCallId),
    }),
  ]);
  return Object.fromEntries(tools);
}

/** `listTools` would put the server's name in front of each tool's. @param {Tool[]} given */
async function overMcp(given) {
  const url = new URL(await serveOverMcp(given, "@mastra/mcp"));
  const { MCPClient } = await import("@mastra/mcp");
  /** @param {{toolName: string}} call */
  const requireToolApproval = ({ toolName }) =>
    given.some(({ name, needsApproval }) => needsApproval && name === toolName);
  const client = new MCPClient({ servers: { orders: { url, requireToolApproval } } });
  return (await client.listToolsets()).orders;
}

/** @param {AgentRun} run @param {string} id @param {Tool[]} given @param {object} more */
async function build(run, id, given, more) {
  const model = { id: /** @type {const} */ ("scripted/any"), url: run.modelUrl, apiKey: "none" };
  return new Agent({
    id,
    name: id,
    instructions: "Deal with orders.",
    model,
    tools: run.mcp ? await overMcp(given) : inProcess(given),
    maxRetries: run.retries ? 3 : undefined,
    ...more,
  });
}

/** @param {AgentRun} run @param {any} output */
export function outcome(run, { error, finishReason, suspendPayload, runId }) {
  if (error) throw error;
  // A run that is aborted ends with no error.
  run.signal.throwIfAborted();
  if (finishReason !== "suspended") return finished();
  // A sub-agent's call comes inside that of its supervisor, whose id is the one to answer.
  const { args } = suspendPayload.suspendPayload ?? suspendPayload;
  const { toolCallId } = suspendPayload;
  return parked([{ prompt: args.order, address: { runId, toolCallId } }]);
}
