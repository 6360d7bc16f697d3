// The OpenAI Agents SDK for JavaScript, with its `RunState` in a file while it waits.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import * as sdk from "@openai/agents";
import {
  Agent,
  getAllMcpTools,
  MCPServerStreamableHttp,
  OpenAIProvider,
  RunState,
  run as runAgent,
  setDefaultModelProvider,
  tool,
  user,
} from "@openai/agents";
import { damageFile, finished, parked } from "#resume-conformance";
import { serveOverMcp } from "#resume-conformance/mcp";
import { orderSchema as parameters } from "#resume-conformance/zod";

/** @import { AgentInputItem, RunToolApprovalItem } from "@openai/agents" */
/** @import { AgentAdapter, AgentRun, Damage, Decision, Tool } from "#resume-conformance/types" */

const LEFT_TO_APPLICATION = "the application stores the RunState, and must use it only once";

/** @implements {AgentAdapter} */
export default class OpenAIAgent {
  kind = "agent";
  supports = ["sub-agent", "streaming", "handoff", "typed-state", "retries", "mcp"];
  lacks = {
    "kill-in-step": "the SDK gives a state to save only when a run pauses or ends",
    "edited-arguments": "a call can only be approved or rejected",
    breakpoint: "a run pauses only for an approval",
    "named-start": "a run has no id, and the SDK's only local session is in memory",
    cancel: "the application chooses what to store of a run that was cancelled",
    fork: "the SDK keeps no earlier state to go back to",
    "erase-store": "the application stores the RunState, and nothing looks for it by id",
    ...("retryPolicies" in sdk ? {} : { retries: "this release has no `retryPolicies`" }),
    "repeated-replies": LEFT_TO_APPLICATION,
    "concurrent-replies": LEFT_TO_APPLICATION,
  };

  /** @param {AgentRun} run */
  open(run) {
    setDefaultModelProvider(new OpenAIProvider({ baseURL: run.modelUrl, apiKey: "none" }));
  }

  /** @param {AgentRun} run */
  start(run) {
    return this.sendMessage(run, run.message);
  }

  /** @param {AgentRun} run @param {string} text */
  async sendMessage(run, text) {
    const file = `${run.store}/history.json`;
    const history = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
    return converse(run, await build(run), [...history, user(text)]);
  }

  /** @param {AgentRun} run @param {Decision[]} decisions */
  async decide(run, decisions) {
    const agent = await build(run);
    const state = await RunState.fromString(agent, readFileSync(`${run.store}/state.json`, "utf8"));
    for (const item of state.getInterruptions()) {
      const decision = decisions.find(({ asked }) => asked.address === callId(item));
      if (decision) state[decision.approved ? "approve" : "reject"](item);
    }
    return converse(run, agent, state);
  }

  /** @param {AgentRun} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageFile(`${run.store}/state.json`, damage, "generatedItems");
  }
}

/** @param {RunToolApprovalItem} item */
const callId = ({ rawItem }) => ("callId" in rawItem ? rawItem.callId : rawItem.id);

/** @param {Tool} given */
function asTool({ name, description, needsApproval, call }) {
  return tool({
    name,
    description,
    parameters,
    needsApproval,
    execute: ({ order }, _, details) => call(order, details?.toolCall?.callId),
  });
}

/** `mcpServers` has no setting for approvals, so they are put on its tools. @param {Tool[]} given */
async function overMcp(given) {
  const url = await serveOverMcp(given);
  const server = new MCPServerStreamableHttp({ name: "orders", url });
  await server.connect();
  return (await getAllMcpTools([server])).map((found) => {
    const gated = given.some(({ name, needsApproval }) => needsApproval && name === found.name);
    return Object.assign(found, { needsApproval: async () => gated });
  });
}

/** @param {AgentRun} run */
async function build(run) {
  const policy = sdk.retryPolicies?.providerSuggested();
  const modelSettings = run.retries
    ? { retry: { maxRetries: 3, backoff: { initialDelayMs: 0 }, policy } }
    : {};
  const agent = new Agent({
    name: "agent",
    model: "any",
    modelSettings,
    tools: run.mcp ? await overMcp(run.tools) : run.tools.map(asTool),
  });
  if (run.subAgent) {
    const { name, description, tools } = run.subAgent;
    const inner = new Agent({ name, model: "any", tools: tools.map(asTool) });
    agent.tools.push(inner.asTool({ toolName: name, toolDescription: description }));
  }
  if (run.teammate) {
    const { name, tools } = run.teammate;
    agent.handoffs.push(new Agent({ name, model: "any", tools: tools.map(asTool) }));
  }
  return agent;
}

/** @param {AgentRun} run @param {Agent} agent @param {AgentInputItem[] | RunState<any, any>} input */
async function converse(run, agent, input) {
  const result = await (run.streaming
    ? runAgent(agent, input, { stream: true })
    : runAgent(agent, input));
  if ("completed" in result) await result.completed;
  if (!result.interruptions.length) {
    writeFileSync(`${run.store}/history.json`, JSON.stringify(result.history));
    return finished();
  }
  writeFileSync(`${run.store}/state.json`, result.state.toString());
  return parked(
    result.interruptions.map((item) => ({
      prompt: JSON.parse(`${item.arguments}`).order,
      address: callId(item),
    })),
  );
}
