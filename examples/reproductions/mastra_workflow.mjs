// A Mastra workflow meets an answer or a start that comes twice, a condition that throws, a Date
// and a renamed step.

import assert from "node:assert/strict";
import { Mastra } from "@mastra/core";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import { z } from "zod";

process.env.MASTRA_TELEMETRY_DISABLED = "1";
const schemas = { inputSchema: z.any(), outputSchema: z.any() };
const step = (id, execute) => createStep({ id, ...schemas, execute });
const storage = new LibSQLStore({ id: "store", url: "file:mastra.db" });

/** Deploys the workflow that `add` builds, and gives the run of this id. */
function deployed(add, runId) {
  const main = add(createWorkflow({ id: "main", ...schemas })).commit();
  return new Mastra({ workflows: { main }, storage, logger: false })
    .getWorkflow("main")
    .createRun({ runId });
}
const sent = [];
const ask = (id) => step(id, async ({ resumeData, suspend }) => resumeData ?? suspend({}));
const send = step("send", async ({ inputData }) => sent.push(inputData));

const round = createWorkflow({ id: "round", ...schemas })
  .then(ask("ask"))
  .then(send)
  .commit();
const looping = await deployed(
  (w) => w.dowhile(round, async () => sent.length < 2),
  crypto.randomUUID(),
);
const [path] = (await looping.start({ inputData: {} })).suspended;
await looping.resume({ step: path, resumeData: "yes to round 1" });
await looping.resume({ step: path, resumeData: "yes to round 1" });
assert.deepEqual(sent.splice(0), ["yes to round 1", "yes to round 1"]);
console.log("The first round's answer came twice, and was taken for the second round.");

const retried = crypto.randomUUID();
await (await deployed((w) => w.then(send), retried)).start({ inputData: {} });
await (await deployed((w) => w.then(send), retried)).start({ inputData: {} });
assert.equal(sent.splice(0).length, 2);
console.log("The start came twice with one runId, and send ran twice.");

const branching = await deployed((w) =>
  w.branch([[() => Promise.reject(new Error("once")), send]]),
);
assert.deepEqual([(await branching.start({ inputData: {} })).status, sent], ["success", []]);
console.log("A condition threw, and the run succeeded without its branch.");

const typed = createStep({
  ...schemas,
  id: "ask",
  inputSchema: z.object({ due: z.date() }),
  execute: async ({ resumeData, suspend }) => resumeData ?? suspend({}),
});
const dated = await deployed((w) =>
  w.then(step("draft", async () => ({ due: new Date() }))).then(typed),
);
await dated.start({ inputData: {} });
assert.match((await dated.resume({ resumeData: "yes" })).error.message, /expected date/);
console.log("A Date came back from the snapshot as a string, and the run failed on it.");

const renamed = crypto.randomUUID();
await (await deployed((w) => w.then(ask("ask")).then(send), renamed)).start({ inputData: {} });
const newCode = await deployed((w) => w.then(ask("review")).then(send), renamed);
const { status } = await newCode.resume({ step: ["ask"], resumeData: "yes" });
assert.deepEqual([status, sent], ["suspended", []]);
console.log("After the waiting step was renamed, its answer was dropped with no error.");
