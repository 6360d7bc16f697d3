// The part of docs/protocol.md that this worker reads.

import type { Run, State, SubAgent } from "#resume-conformance/types";

export interface Message {
  type: string;
  [field: string]: unknown;
}

export interface Proceed {
  fail: boolean;
  update: State;
  call: { path: string; headers: Record<string, string>; body: string } | null;
  next: string;
}

export interface Job {
  protocol: number;
  entry: string;
  folder: string;
  options: Record<string, unknown>;
  tracebacks: boolean;
  operation: { method: string; arguments: unknown[]; barrier: boolean; threads: number };
  run: RunInfo;
}

export interface RunInfo {
  id: string;
  store: string;
  scratch: string;
  port: number;
  process: string;
  hold_writes: boolean;
  streaming: boolean;
  retries: boolean;
  isolated: boolean;
  workflow: { value?: string };
  layout: Layout;
}

export interface Layout extends Pick<Run, "blocks" | "links" | "fields"> {
  questions: Record<string, { prompt: string; field: string }>;
  agent?: {
    message: string;
    breakpoint: boolean;
    mcp: boolean;
    tools: ToolInfo[];
    subAgent?: SubAgent<ToolInfo> | null;
    teammate?: SubAgent<ToolInfo> | null;
  };
}

export interface ToolInfo {
  name: string;
  description: string;
  needsApproval: boolean;
  result: string;
}

export interface Result {
  status: string;
  state?: State;
  questions?: unknown[];
  error?: string;
}
