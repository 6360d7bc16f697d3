// The reference agent's twin in JavaScript, which proves the Node worker. It saves each answer of
// the model before it runs a tool, and each result before it asks the model again.

import { existsSync, linkSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { damageFile, finished, parked } from "#resume-conformance";
import { serveOverMcp } from "#resume-conformance/mcp";

/** @import { AgentAdapter, AgentRun, Asked, Damage, Decision, Tool } from "#resume-conformance/types" */
/**
 * @typedef {{id: string, function: {name: string, arguments: string}}} Call
 * @typedef {{role: string, content: string, tool_calls?: Call[], tool_call_id?: string}} Message
 * @typedef {object} Thread
 * @property {Message[]} messages
 * @property {Record<string, Message[]>} inner Of each sub-agent, by its call, and of the teammate.
 * @property {Asked[]} waiting
 * @property {string} branch Each fork has its own answers.
 */

const HANDOFF = "handoff";
const RETRIES = 3;

class Refused extends Error {}

/** @implements {AgentAdapter} */
export default class Agent {
  kind = "agent";
  supports = [
    "edited-arguments",
    "sub-agent",
    "streaming",
    "concurrent-replies",
    "write-faults",
    "named-start",
    "typed-state",
    "cancel",
    "retries",
    "handoff",
    "mcp",
  ];

  /** @param {AgentRun} run */
  async open(run) {
    if (run.mcp) run.tools = await overMcp(run.tools);
  }

  /** @param {AgentRun} run */
  async start(run) {
    if (existsSync(threadFile(run))) throw new Refused("this run has begun already");
    const thread = { messages: [said(run.message)], inner: {}, waiting: [], branch: "main" };
    await save(run, thread);
    return advance(run, thread);
  }

  /** @param {AgentRun} run */
  recover(run) {
    return advance(run, load(run));
  }

  /** @param {AgentRun} run @param {Decision[]} decisions */
  async decide(run, decisions) {
    const thread = load(run);
    for (const { asked, approved, edited } of decisions) {
      const open = thread.waiting.some((each) => each.address === asked.address);
      if (!open) throw new Refused("that call does not wait for approval");
      // What is stored is the order to run with, or nothing for a no. Only one link can be made.
      const order = approved ? (edited ?? asked.prompt) : "";
      await run.writing("answer", () =>
        linkSync(draft(run, order), answerFile(run, thread, asked.address)),
      );
    }
    return advance(run, thread);
  }

  /** @param {AgentRun} run @param {Asked} asked */
  fork(run, asked) {
    return advance(run, { ...load(run, asked.address), branch: crypto.randomUUID() });
  }

  /** @param {AgentRun} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageFile(threadFile(run), damage, "messages");
  }

  /** @param {AgentRun} run @param {Asked} asked */
  release(run, asked) {
    return this.decide(run, [{ asked, approved: true, edited: null }]);
  }

  /**
   * The turn that was cut off is finished first, so that every call has its result.
   * @param {AgentRun} run @param {string} text
   */
  async sendMessage(run, text) {
    const thread = load(run);
    const outcome = await advance(run, thread);
    if (outcome.status === "parked") return outcome;
    thread.messages.push(said(text));
    return advance(run, thread);
  }
}

/** The same tools, called through the SDK's client. @param {Tool[]} tools @returns {Promise<Tool[]>} */
async function overMcp(tools) {
  const url = new URL(await serveOverMcp(tools));
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client({ name: "reference", version: "1" });
  await client.connect(new http.StreamableHTTPClientTransport(url));
  return tools.map((tool) => ({
    ...tool,
    call: async (order) =>
      JSON.stringify(await client.callTool({ name: tool.name, arguments: { order } })),
  }));
}

/** @param {AgentRun} run @param {Thread} thread */
async function advance(run, thread) {
  thread.waiting = [];
  await converse(run, thread, thread.messages, run.tools);
  await save(run, thread);
  for (const { address } of thread.waiting) await save(run, thread, address);
  return thread.waiting.length ? parked(thread.waiting) : finished();
}

/**
 * The model's last words, or null if a call waits for approval.
 * @param {AgentRun} run @param {Thread} thread @param {Message[]} messages @param {Tool[]} tools
 * @returns {Promise<string | null>}
 */
async function converse(run, thread, messages, tools) {
  for (;;) {
    const last = messages.at(-1);
    if (last?.role === "assistant" && !last.tool_calls?.length) return last.content;
    const answered = new Set(messages.map((message) => message.tool_call_id));
    const calls = messages.flatMap((m) => m.tool_calls ?? []).filter(({ id }) => !answered.has(id));
    if (!calls.length) {
      const [outer, handedOff] = [tools === run.tools, thread.inner[HANDOFF]];
      if (outer && handedOff) return converse(run, thread, handedOff, run.teammate?.tools ?? []);
      const others = outer ? [run.subAgent, run.teammate && { name: HANDOFF }] : [];
      messages.push(await askModel(run, messages, [...tools, ...others.filter((o) => o !== null)]));
      await save(run, thread);
    }
    for (const call of calls) {
      const content = await perform(run, thread, call, tools);
      if (content === null) continue;
      messages.push({ role: "tool", tool_call_id: call.id, content });
      await save(run, thread);
    }
    if (thread.waiting.length) return null;
  }
}

/**
 * The call's result, or null if it waits.
 * @param {AgentRun} run @param {Thread} thread @param {Call} call @param {Tool[]} tools
 */
async function perform(run, thread, call, tools) {
  const { order } = JSON.parse(call.function.arguments);
  if (typeof order !== "string") return "The order must be a text.";
  if (call.function.name === HANDOFF) {
    thread.inner[HANDOFF] = [said(order)];
    return "Handed off.";
  }
  const tool = tools.find(({ name }) => name === call.function.name);
  if (!tool) {
    const inner = thread.inner[call.id] ?? [said(order)];
    thread.inner[call.id] = inner;
    return converse(run, thread, inner, run.subAgent?.tools ?? []);
  }
  if (!tool.needsApproval) return tool.call(order, call.id);
  if (!existsSync(answerFile(run, thread, call.id))) {
    thread.waiting.push({ prompt: order, address: call.id });
    return null;
  }
  const approved = readFileSync(answerFile(run, thread, call.id), "utf8");
  return approved ? tool.call(approved, call.id) : "The user said no.";
}

/**
 * @param {AgentRun} run @param {Message[]} messages @param {{name: string}[]} offered
 * @returns {Promise<Message>}
 */
async function askModel(run, messages, offered, retries = run.retries ? RETRIES : 0) {
  const parameters = {
    type: "object",
    properties: { order: { type: "string" } },
    required: ["order"],
  };
  const tools = offered.map(({ name }) => ({ type: "function", function: { name, parameters } }));
  const body = JSON.stringify({ model: "scripted", messages, tools, stream: run.streaming });
  const response = await fetch(`${run.modelUrl}/chat/completions`, {
    method: "POST",
    body,
    signal: run.signal,
  });
  const text = await response.text();
  if (response.status >= 500 && retries) return askModel(run, messages, offered, retries - 1);
  if (!response.ok) throw new Refused(`the model answered ${response.status}: ${text}`);
  const choice = run.streaming ? assembled(text) : JSON.parse(text).choices[0];
  if (!["stop", "tool_calls"].includes(choice.finish_reason)) {
    throw new Refused("the model's answer was cut off");
  }
  return choice.message;
}

/** @param {string} stream */
function assembled(stream) {
  const choices = [...stream.matchAll(/^data: ({.*)/gm)].flatMap(
    (m) => JSON.parse(`${m[1]}`).choices,
  );
  /** @type {Call[]} */
  const calls = [];
  for (const part of choices.flatMap((choice) => choice.delta.tool_calls ?? [])) {
    const begun = calls[part.index];
    if (begun) begun.function.arguments += part.function.arguments;
    else calls[part.index] = part;
  }
  const content = choices.map((choice) => choice.delta.content ?? "").join("");
  const message = { role: "assistant", content, tool_calls: calls };
  return { message, finish_reason: choices.at(-1)?.finish_reason };
}

/** @param {string} content */
const said = (content) => ({ role: "user", content });
/** The newest checkpoint, or the one at which a call waited. @param {AgentRun} run */
const threadFile = (run, name = "newest") => `${run.store}/${name}.json`;
/** @param {AgentRun} run @param {Thread} thread @param {string} callId */
const answerFile = (run, thread, callId) => `${run.store}/${thread.branch}-${callId}.answer`;

/** A whole file under a name of its own. @param {AgentRun} run @param {string} text */
function draft(run, text) {
  const path = `${run.store}/${crypto.randomUUID()}.draft`;
  writeFileSync(path, text);
  return path;
}

/** @param {AgentRun} run @param {Thread} thread @param {string} [name] */
function save(run, thread, name) {
  const text = JSON.stringify(thread);
  return run.writing("checkpoint", () => renameSync(draft(run, text), threadFile(run, name)));
}

/** @param {AgentRun} run @param {string} [name] @returns {Thread} */
function load(run, name) {
  const thread = JSON.parse(readFileSync(threadFile(run, name), "utf8"));
  if (!thread.messages) throw new Refused("the checkpoint is damaged");
  return thread;
}
