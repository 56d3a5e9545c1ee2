import type * as z from "zod";
import type { AgentSession } from "./agentSession";

export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  schema: Schema;
  /** `runs code`: the user's program runs, and may do anything. */
  effect: "reads" | "changes the session" | "runs code";
  run(agent: AgentSession, args: z.output<Schema>, cancel: AbortSignal): Promise<string>;
}

export function tool<Schema extends z.ZodObject>(declared: Tool<Schema>): Tool {
  return declared;
}
