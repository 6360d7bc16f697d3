// Four faults of @langchain/langgraph 1.0.7, whose state is a plain Zod object.

import { Command, interrupt, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { z } from "zod";

const checkpointer = new MemorySaver();
const fields = { mark: z.string(), bytes: z.instanceof(Uint8Array), answer: z.string() };

function graph(moreFields = {}) {
  return new StateGraph(z.object({ ...fields, ...moreFields }).partial())
    .addNode("write", () => ({ mark: ["not", "text"], bytes: new Uint8Array([1, 2]) }))
    .addNode("ask", () => ({ answer: interrupt("Go on?") }))
    .addEdge(START, "write")
    .addEdge("write", "ask")
    .compile({ checkpointer });
}

const thread = { configurable: { thread_id: "1" } };
await graph().invoke({}, thread);
const { config: atQuestion } = await graph().getState(thread);
const deployed = graph({ added: z.string().default("new") });
const first = await deployed.invoke(new Command({ resume: "yes" }), thread);
const fork = await deployed.invoke(null, atQuestion);

const faults = {
  "A list was saved as a string field": Array.isArray(first.mark),
  "A new field did not get its default": first.added === undefined,
  "The bytes came back as a plain object": !(first.bytes instanceof Uint8Array),
  "The fork took the first answer, and did not ask": fork.answer === "yes" && !fork.__interrupt__,
};
console.log(faults);
process.exit(Object.values(faults).every(Boolean) ? 0 : 1);
