// What a JavaScript adapter implements, and what the harness hands it. The names mean what they
// do in Python: see docs/api.md.

// biome-ignore lint/suspicious/noExplicitAny: each workflow has fields of its own
export type State = Record<string, any>;
type Ending = Outcome | Promise<Outcome>;

/** An open question. `address` is any JSON that a caller would keep in order to answer it. */
export interface Asked {
  prompt: string;
  // biome-ignore lint/suspicious/noExplicitAny: the adapter chooses its form
  address?: any;
}

export type Outcome =
  | { status: "finished"; state?: State | null }
  | { status: "parked"; questions: Asked[] }
  | { status: "failed"; reason: unknown };

export type Damage = "cut" | "empty" | "stateless";

/** Its questions come after its body: in order, or `atOnce`. With `breakpoint`, ask nothing. */
export interface Step {
  type: "step";
  name: string;
  writes: string[];
  asks: string[];
  atOnce: boolean;
  breakpoint: boolean;
}

/** A sub-workflow. `writes` are the fields that its steps and answers write. */
export interface Nested {
  type: "nested";
  name: string;
  blocks: Block[];
  links: Link[];
  writes: string[];
}

export type Node = Step | Nested;

/** `run.choose(chooser, state)` names the node that follows: the first of a route or of the
 * loop's body, or the one after the loop. */
export type Block =
  | Node
  | { type: "parallel"; branches: Node[][]; atRunTime: boolean }
  | { type: "switch"; chooser: string; yes: Node[]; no: Node[] }
  | { type: "loop"; chooser: string; body: Node[] };

/** All of `next` follow the node, unless it `chooses`. It waits for all that it `joins`. */
export interface Link {
  name: string;
  node: Node;
  next: string[];
  joins: string[];
  chooses: boolean;
  fansOut: boolean;
}

interface Stored {
  /** A fresh UUID for each run, the same in all of its processes. */
  id: string;
  /** The folder for everything that the framework persists. */
  store: string;
  /** A folder outside the store. */
  scratch: string;
  /** Wrap each store write in this, outside the store's locks and transactions. */
  writing<T>(label: string, perform: () => T): Promise<Awaited<T>>;
}

export interface Run extends Stored {
  /** The workflow as blocks in order, and the same as nodes and edges. Use either. */
  blocks: Block[];
  links: Link[];
  /** The state's schema. `type` is "string", "number", or the kind of a sample value. */
  fields: Record<string, { type: string; default: unknown }>;
  defaults(): State;
  /** Runs a step's body, and gives the fields to update. */
  step(step: Step, state: State): Promise<State>;
  /** The name of the node that follows one that `chooses`. */
  choose(node: string, state: State): Promise<string>;
  /** The text with which to ask one of `step.asks`. */
  prompt(question: string, state: State): string;
  /** The fields to update with the answer that the framework delivered. */
  answered(question: string, answer: unknown): State;
}

/** Offer it to the model under its `name`, with one string parameter, `order`. */
export interface Tool {
  name: string;
  description: string;
  needsApproval: boolean;
  call(order: string, callId?: string): Promise<string>;
}

export interface SubAgent<T = Tool> {
  name: string;
  description: string;
  tools: T[];
}

export interface AgentRun extends Stored {
  /** The base address of the scripted model, ending in /v1. Any model name and key will do. */
  modelUrl: string;
  message: string;
  streaming: boolean;
  breakpoint: boolean;
  tools: Tool[];
  /** Whether to reach the tools through the framework's MCP client, at the address that
   * `serveOverMcp(run.tools)` from "#resume-conformance/mcp" gives. */
  mcp: boolean;
  /** An inner agent, which the outer one gets as a tool. */
  subAgent: SubAgent | null;
  /** An agent to which the first one can hand the conversation, with the framework's own tool. */
  teammate: SubAgent | null;
  /** Whether to switch on the framework's own retries: at least 3, with no delay. */
  retries: boolean;
  /** Pass it to the framework. SIGTERM and SIGINT abort it, as in a server that shuts down. */
  signal: AbortSignal;
}

export interface Decision {
  asked: Asked;
  approved: boolean;
  edited: string | null;
}

/** An adapter is the class that its file exports by default. It is made with the target's options. */
interface Common<R> {
  supports?: string[];
  lacks?: Record<string, string>;
  /** Seconds that the framework is documented to wait before it recovers a run. */
  recoveryDelay?: number;
  open?(run: R): unknown;
  close?(run: R): unknown;
  start(run: R): Ending;
  fork?(run: R, asked: Asked): Ending;
  release?(run: R, asked: Asked): Ending;
  damageStore?(run: R, damage: Damage): boolean | Promise<boolean>;
  eraseStore?(run: R): unknown;
  copyStore?(run: R, to: string): unknown;
  restoreStore?(run: R, saved: string): unknown;
}

export interface Adapter extends Common<Run> {
  recover(run: Run): Ending;
  reply?(run: Run, asked: Asked, answer: string): Ending;
  replyUnaddressed?(run: Run, answer: string): Ending;
  forkWithAnswer?(run: Run, asked: Asked, answer: string): Ending;
}

export interface AgentAdapter extends Common<AgentRun> {
  /** It must be "agent". */
  kind: string;
  recover?(run: AgentRun): Ending;
  decide?(run: AgentRun, decisions: Decision[]): Ending;
  sendMessage?(run: AgentRun, text: string): Ending;
}
