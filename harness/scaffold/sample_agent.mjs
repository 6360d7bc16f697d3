// A stand-in for your framework: a tool-calling agent that keeps its thread in a file.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

/**
 * @typedef {{name: string, needsApproval: boolean, call(order: string, id: string): Promise<string>}} Tool
 * @typedef {{id: string, function: {name: string, arguments: string}}} Call
 * @typedef {{role: string, content: string, tool_calls?: Call[], tool_call_id?: string}} Message
 */

const PARAMETERS = { type: "object", properties: { order: { type: "string" } } };

/** Each operation gives the calls that wait for approval. */
export class Agent {
  /** @param {string} modelUrl @param {Tool[]} tools @param {string} file */
  constructor(modelUrl, tools, file) {
    this.modelUrl = modelUrl;
    this.tools = tools;
    this.file = file;
    /** @type {{messages: Message[], approvals: Record<string, boolean>}} */
    this.thread = existsSync(file)
      ? JSON.parse(readFileSync(file, "utf8"))
      : { messages: [], approvals: {} };
  }

  /** A turn that was cut off is finished first. @param {string} content @param {AbortSignal} signal */
  async say(content, signal) {
    const waiting = this.thread.messages.length ? await this.resume(signal) : [];
    if (waiting.length) return waiting;
    this.#add({ role: "user", content });
    return this.resume(signal);
  }

  /** The first answer to a call counts. @param {Record<string, boolean>} approvals @param {AbortSignal} signal */
  answer(approvals, signal) {
    this.thread.approvals = { ...approvals, ...this.thread.approvals };
    this.#add();
    return this.resume(signal);
  }

  /** @param {AbortSignal} signal */
  async resume(signal) {
    const { messages, approvals } = this.thread;
    if (!messages.length) throw new Error("there is no such thread");
    const waiting = [];
    while (messages.at(-1)?.role !== "assistant" || messages.at(-1)?.tool_calls?.length) {
      const done = messages.map((message) => message.tool_call_id);
      const calls = messages.flatMap((m) => m.tool_calls ?? []).filter((c) => !done.includes(c.id));
      if (!calls.length) this.#add(await this.#ask(signal));
      for (const { id, function: called } of calls) {
        const { order } = JSON.parse(called.arguments);
        const tool = this.tools.find(({ name }) => name === called.name);
        if (tool?.needsApproval && !(id in approvals)) {
          waiting.push({ id, order });
          continue;
        }
        const content = tool && approvals[id] !== false ? await tool.call(order, id) : "Refused.";
        this.#add({ role: "tool", tool_call_id: id, content });
      }
      if (waiting.length) break;
    }
    return waiting;
  }

  /** @param {AbortSignal} signal @returns {Promise<Message>} */
  async #ask(signal) {
    const tools = this.tools.map(({ name }) => ({
      type: "function",
      function: { name, parameters: PARAMETERS },
    }));
    const body = JSON.stringify({ model: "any", messages: this.thread.messages, tools });
    const response = await fetch(`${this.modelUrl}/chat/completions`, {
      method: "POST",
      body,
      signal,
    });
    if (!response.ok) throw new Error(`the model answered ${response.status}`);
    const [{ message, finish_reason }] = JSON.parse(await response.text()).choices;
    if (finish_reason === "length") throw new Error("the model ran out of tokens");
    return message;
  }

  /** @param {Message[]} messages */
  #add(...messages) {
    this.thread.messages.push(...messages);
    writeFileSync(`${this.file}.new`, JSON.stringify(this.thread));
    renameSync(`${this.file}.new`, this.file);
  }
}
