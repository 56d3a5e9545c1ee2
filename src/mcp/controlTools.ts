/** The tools that start, move and end a session. */
import * as z from "zod";
import { pause, resume, step } from "../operations/motions";
import { watch } from "../operations/watch";
import type { BreakpointStates } from "../unattended/job";
import { tool } from "./tool";

const seconds = z
  .number()
  .positive()
  .max(3600)
  .default(50)
  .describe("How long to wait for a stop. The program runs on afterwards.");
const breakpoints = z
  .array(z.string())
  .default([])
  .describe(
    'Each is "FILE:LINE" or a function\'s name, then "if CONDITION" or nothing. A condition is C++, runs on the GPU at full speed, and may use threadIdx, blockIdx and $launch (counted from 1). Example: "solver.cu:42 if v != v".',
  );
const filters = z
  .array(z.enum(["nan", "inf", "apiErrors"]))
  .default([])
  .describe("Also stop where a kernel first stores a NaN or an infinity, or where a CUDA call fails.");

const describeStates = (states: BreakpointStates): string[] =>
  states.map(
    (each) =>
      `${each.breakpoint}: ${each.state === "bound" ? `set${each.line ? ` at line ${each.line}` : ""}` : each.message}`,
  );

const start = tool({
  name: "start",
  description:
    "Run a CUDA program under the debugger until its first stop, its end or the timeout. GPU faults always stop. A release build works: a kernel with a breakpoint is recompiled for debugging. For Python, the program is the interpreter. It ends any earlier session.",
  effect: "runs code",
  schema: z.object({
    program: z.string().describe("The executable."),
    args: z.array(z.string()).default([]),
    cwd: z.string().optional().describe("The working folder, where relative paths start."),
    env: z.record(z.string(), z.string()).optional(),
    ...{ breakpoints, stopOn: filters, seconds },
  }),
  async run(agent, { breakpoints, stopOn, seconds, ...config }, cancel) {
    const failed = (await agent.start(config, { breakpoints, filters: stopOn })).filter(
      ({ state }) => state === "failed",
    );
    return [...describeStates(failed), await agent.wait(seconds, cancel)].join("\n");
  },
});

const openDump = tool({
  name: "open_dump",
  description:
    "Open a GPU dump (.nvcudmp) and explain it. It needs no GPU and runs nothing. It ends any earlier session.",
  effect: "changes the session",
  schema: z.object({
    path: z.string(),
    cwd: z.string().optional().describe("The folder under which its sources are."),
  }),
  async run(agent, { path, cwd }, cancel) {
    await agent.start({ coreFile: path, cwd }, { breakpoints: [] });
    return agent.wait(1, cancel);
  },
});

const setBreakpoints = tool({
  name: "set_breakpoints",
  description: "Replace all breakpoints. With no arguments it removes them.",
  effect: "changes the session",
  schema: z.object({
    ...{ breakpoints, stopOn: filters },
    watch: z
      .array(z.string())
      .default([])
      .describe('Device memory, such as "limits[0]": stop in the thread that changes it. It needs a stopped program.'),
  }),
  async run(agent, { breakpoints, stopOn, watch: expressions }) {
    const states = describeStates(await agent.setBreakpoints({ breakpoints, filters: stopOn }));
    await agent.debuggee.ask(watch, { remove: true });
    for (const expression of expressions) await agent.stopped.ask(watch, { expression });
    return (
      [...states, ...expressions.map((each) => `${each}: watched`), ...stopOn.map((each) => `${each}: on`)].join(
        "\n",
      ) || "None is set."
    );
  },
});

const run = tool({
  name: "run",
  description:
    'Let the stopped program go on, or step the focused thread, and wait for the next stop. For a running program, "wait" waits on, and "pause" stops it and explains a hang.',
  effect: "runs code",
  schema: z.object({
    action: z.enum(["continue", "over", "in", "out", "wait", "pause"]).default("continue"),
    input: z.string().optional().describe("A line for the program's standard input."),
    seconds,
  }),
  async run(agent, { action, input, seconds }, cancel) {
    if (input !== undefined) agent.type(input);
    if (action === "continue") await agent.stopped.ask(resume, {});
    else if (action === "pause") await agent.debuggee.ask(pause, {});
    else if (action !== "wait") {
      const { owner } = await agent.stopped.session.defaultContext();
      await agent.stopped.ask(step, { kind: action, thread: typeof owner === "number" ? owner : { ...owner } });
    }
    return agent.wait(seconds, cancel);
  },
});

const end = tool({
  name: "end",
  description: "End the session, and with it the program.",
  effect: "changes the session",
  schema: z.object({}),
  run: (agent) => agent.end().then(() => "Ended."),
});

export const CONTROL_TOOLS = [start, openDump, setBreakpoints, run, end];
