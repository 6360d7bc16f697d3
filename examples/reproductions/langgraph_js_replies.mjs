// Answers that overlap, come twice, find no thread or fork a run, in LangGraph.js.

import assert from "node:assert/strict";
import { Command, interrupt, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { z } from "zod";

const checkpointer = SqliteSaver.fromConnString(":memory:");
const thread = (id) => ({ configurable: { thread_id: id } });
const resume = (answer) => new Command({ resume: answer });
const sent = [];

function build(questions) {
  return new StateGraph(new StateSchema({ answer: z.string().default("") }))
    .addNode("ask", () => ({ answer: questions.map((text) => interrupt(text)).join() }))
    .addNode("send", ({ answer }) => void sent.push(answer))
    .addEdge(START, "ask")
    .addEdge("ask", "send")
    .compile({ checkpointer });
}
const [one, two] = [build(["Send?"]), build(["First?", "Second?"])];

await one.invoke({}, thread("race"));
await Promise.all(["yes", "no"].map((answer) => one.invoke(resume(answer), thread("race"))));
assert.deepEqual(sent.splice(0).sort(), ["no", "yes"]);
console.log("A yes raced a no, and send ran for both.");

const [{ id }] = (await two.invoke({}, thread("twice"))).__interrupt__;
await two.invoke(resume({ [id]: "yes to first" }), thread("twice"));
await two.invoke(resume({ [id]: "yes to first" }), thread("twice"));
assert.deepEqual(sent.splice(0), ["yes to first,yes to first"]);
console.log("The first answer came twice, and was taken for the second question.");

assert.ok((await one.invoke(resume({ [id]: "yes" }), thread("lost"))).__interrupt__);
console.log("An answer to a thread that does not exist started a new run.");

const [asked] = (await one.invoke({}, thread("fork"))).__interrupt__;
const { config } = await one.getState(thread("fork"));
await one.invoke(resume({ [asked.id]: "yes" }), thread("fork"));
await one.invoke(resume({ [asked.id]: "no" }), config);
assert.deepEqual(sent.splice(0), ["yes", "yes"]);
console.log("A fork that was answered no sent the first answer, yes.");
