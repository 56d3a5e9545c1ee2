/** The tools that look at a stop, or at the machine. */
import { resolve } from "node:path";
import * as z from "zod";
import { examine } from "../diagnose/doctor/doctor";
import { summarize } from "../diagnose/doctor/report";
import { NOTHING_WRONG } from "../diagnose/summary";
import { withTimeLimit } from "../host/patience";
import { parseShape } from "../input/shape";
import { across } from "../operations/across";
import { array } from "../operations/array";
import { describeStop, stopAsText } from "../operations/describeStop";
import { diagnosis } from "../operations/diagnosis";
import { evaluate } from "../operations/evaluate";
import { find } from "../operations/find";
import { focus } from "../operations/focus";
import { locations } from "../operations/locations";
import { locationsTable } from "../operations/tables";
import { ELEMENT_TYPES } from "../protocol/elements";
import { acrossSummary, arraySummary, findSummary } from "./summaries";
import { tool } from "./tool";

const [MOST_MATCHES, MOST_PLACES, SEARCH_MS] = [10, 12, 40_000];

const frame = z
  .number()
  .int()
  .nonnegative()
  .optional()
  .describe("A frame's number in the stack. By default, the innermost.");

const focusTool = tool({
  name: "focus",
  description:
    "Look at another GPU thread, and give its stack and locals. Only resident blocks can be reached; for others, use a breakpoint with a condition on blockIdx.",
  effect: "changes the session",
  schema: z.object({
    place: z
      .string()
      .describe('Such as "block (2,0,0) thread (5,0,0)", "block 2 warp 1 lane 3" or "line 42 divergent".'),
  }),
  async run({ stopped }, { place }) {
    await stopped.ask(focus, { focus: place });
    return stopAsText({ ...(await stopped.ask(describeStop, {})), reason: "focus", text: undefined });
  },
});

const evaluateTool = tool({
  name: "evaluate",
  description:
    'Give the values of C++ expressions in the focused thread. "p,8" shows eight elements of a pointer. Nothing is assigned or called.',
  effect: "reads",
  schema: z.object({ expressions: z.array(z.string()).min(1).max(32), frame }),
  async run({ stopped }, { expressions, frame }) {
    const values = await stopped.ask(evaluate, { expressions }, { frame });
    return Object.entries(values)
      .map(([expression, value]) => `${expression} = ${value}`)
      .join("\n");
  },
});

const readAcross = tool({
  name: "read_across",
  description:
    'Read an expression in every thread of the focused warp or block, and give its spread and the values that stand out. With the scope "gpu" it is a condition, and the first resident threads in which it holds are listed.',
  effect: "reads",
  schema: z.object({ expression: z.string(), scope: z.enum(["warp", "block", "gpu"]).default("warp"), frame }),
  async run({ stopped }, { expression, scope, frame }, cancelled) {
    if (scope !== "gpu") return acrossSummary(await stopped.ask(across, { expression, scope }, { frame }));
    const cancel = withTimeLimit(cancelled, SEARCH_MS);
    return findSummary(await stopped.ask(find, { predicate: expression, limit: MOST_MATCHES }, { frame, cancel }));
  },
});

const summarizeArray = tool({
  name: "summarize_array",
  description:
    "Give the statistics of an array, pointer, container or tensor in host or device memory, and where its extremes, NaNs and infinities are.",
  effect: "reads",
  schema: z.object({
    expression: z.string(),
    shape: z.string().optional().describe('For a pointer: up to three numbers or expressions, such as "rows, 32".'),
    elementType: z.enum(ELEMENT_TYPES).optional(),
    frame,
  }),
  async run({ stopped }, { shape, frame, ...request }) {
    const { bytes, ...described } = await stopped.ask(
      array,
      { ...request, shape: shape ? parseShape(shape) : undefined },
      { frame },
    );
    return arraySummary(described, bytes);
  },
});

const explain = tool({
  name: "explain",
  description:
    "Explain the GPU fault or the hang at this stop, and list the lines that the GPU's threads are on, rarest first.",
  effect: "reads",
  schema: z.object({}),
  async run({ stopped }) {
    const { summary } = await stopped.ask(diagnosis, {});
    const places = (await stopped.ask(locations, {})).sort((a, b) => a.threads - b.threads);
    const rest = places.length > MOST_PLACES ? `\n… ${places.length - MOST_PLACES} more lines` : "";
    return `${summary || NOTHING_WRONG}\n\n${places.length > 0 ? locationsTable(places.slice(0, MOST_PLACES)) + rest : "No kernel is on the GPU."}`;
  },
});

const doctor = tool({
  name: "doctor",
  description:
    "Check this machine, and a program's build, for what keeps kernel breakpoints from being hit. The program is not run.",
  effect: "reads",
  schema: z.object({ program: z.string().optional() }),
  async run({ debuggerPath }, { program }) {
    const findings = await examine({ env: process.env, debuggerPath, program: program && resolve(program) });
    const problems = findings
      .filter(({ level }) => level !== "ok")
      .map(({ level, message, fix }) => `${level}: ${message}\n${fix}`);
    return [summarize(findings), ...problems].join("\n\n");
  },
});

export const READING_TOOLS = [focusTool, evaluateTool, readAcross, summarizeArray, explain, doctor];
