// The jobs that a worker does with an adapter.

import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { AdapterMistake, mistakeIn, oneLine, problemOf } from "./errors.mjs";
import { WorkerAgentRun, WorkerRun } from "./run.mjs";

/** @import { Channel } from "./channel.mjs" */
/** @import { Job, Result } from "./protocol.js" */

const LAST_WRITES_MS = 1000;

/** @param {Channel} channel @param {Job} job @param {new (options: object) => any} Adapter */
export async function perform(channel, job, Adapter) {
  if (job.run?.isolated) process.env.HOME = process.env.TMPDIR = job.run.scratch;
  const adapter = new Adapter(job.options);
  if (job.entry.endsWith(":describe")) {
    return channel.tell({ type: "result", value: describe(adapter) });
  }
  const run = new (job.run.layout.agent ? WorkerAgentRun : WorkerRun)(channel, job.run);
  const method = job.operation.method.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const call = () => adapter[method](run, ...job.operation.arguments);
  if (job.entry.endsWith(":tamper")) return channel.tell({ type: "result", value: await call() });

  /** @param {unknown} error @returns {Result} */
  function refusal(error) {
    const mistake = mistakeIn(error);
    if (mistake) throw mistake;
    if (job.tracebacks) console.error(error);
    return { status: "raised", error: oneLine(error) };
  }

  async function once() {
    try {
      return resultOf(await call(), run, `${Adapter.name}.${method}`);
    } catch (error) {
      return refusal(error);
    } finally {
      if (job.operation.threads) channel.tell({ type: "thread-done" });
    }
  }

  async function operate() {
    await adapter.open?.(run);
    if (job.operation.barrier) await channel.ask({ type: "at-barrier" });
    return Promise.all(Array.from({ length: job.operation.threads || 1 }, once));
  }

  // An error that nobody awaits ends a Node program, loudly. So it ends this one too.
  let reported = false;
  process.on("uncaughtException", (error) => {
    try {
      if (reported) console.error(error);
      else channel.tell({ type: "outcome", results: [refusal(error)] });
    } catch (mistake) {
      channel.tell(problemOf(mistake));
    }
    process.exit(1);
  });

  channel.tell({ type: "alive" });
  const results = await operate().catch((error) => [refusal(error)]);
  if (results.every(({ status }) => status === "finished")) await lastErrors();
  reported = true;
  await channel.ask({ type: "outcome", results });
  await adapter.close?.(run);
}

/** Lets a rejection or a failed write that nobody awaits end the run, before it counts as finished. */
async function lastErrors() {
  const until = Date.now() + LAST_WRITES_MS;
  const writing = () => process.getActiveResourcesInfo().some((kind) => kind.startsWith("FSReq"));
  do await setImmediate();
  while (writing() && Date.now() < until);
}

/** @param {any} adapter */
function describe(adapter) {
  const names = new Set();
  for (let owner = adapter; owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const name of Object.getOwnPropertyNames(owner)) names.add(name);
  }
  const methods = [...names].filter((name) => typeof adapter[name] === "function");
  const { kind = "graph", supports = [], lacks = {}, recoveryDelay = 0 } = adapter;
  const name = adapter.constructor.name;
  /** @type {[boolean, string][]} */
  const mistakes = [
    [kind === "graph" && !names.has("recover"), 'has no `recover` method, and no kind = "agent"'],
    [!Array.isArray(supports), "must have a list of abilities in `supports`"],
    [lacks?.constructor !== Object, "must map each ability to a reason in `lacks`"],
    [!(Number.isFinite(recoveryDelay) && recoveryDelay >= 0), "needs seconds in `recoveryDelay`"],
    [names.has("watch") || names.has("serve"), "has `watch` or `serve`, which need Python"],
  ];
  for (const [made, words] of mistakes) if (made) throw new AdapterMistake(`${name} ${words}.`);
  const operations = methods.map((method) => method.replace(/[A-Z]/g, "_$&").toLowerCase());
  return { name, kind, operations, supports, lacks, recovery_delay: recoveryDelay };
}

/** @param {any} outcome @param {WorkerRun} run @param {string} origin @returns {Result} */
function resultOf(outcome, run, origin) {
  const { status, state, questions, reason } = outcome ?? {};
  if (status === "finished") return state ? { status, state: run.shown(state) } : { status };
  if (status === "failed") {
    const mistake = mistakeIn(reason);
    if (mistake) throw mistake;
    return { status, error: typeof reason === "string" ? reason : oneLine(reason) };
  }
  if (status === "parked" && Array.isArray(questions) && questions.length) {
    return { status, questions: questions.map((asked) => run.checked(asked)) };
  }
  throw new AdapterMistake(
    `${origin} returned ${inspect(outcome, { breakLength: Infinity }).slice(0, 100)}. ` +
      "Return finished(state), parked(one or more questions) or failed(reason).",
  );
}
