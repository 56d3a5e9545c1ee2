/** Checks the arguments of standard requests, whose numbers go into MI commands as they are. */
import * as z from "zod";
import { debuggingErrors } from "../errors/debugging";
import { describeIssues } from "../protocol/attributes";
import { expressionText, MAX_INSTRUCTIONS, MAX_WRITE_BYTES } from "../protocol/limits";

const text = z.string();
const integer = z.number().int();
const int32 = integer.min(-(2 ** 31)).max(2 ** 31 - 1);
const count = integer.nonnegative();
const frames = int32.nonnegative();
const some = (shape: Record<string, z.ZodType>): z.ZodObject => z.looseObject(shape).partial();
const breakpoints = (required: Record<string, z.ZodType>, optional = {}): z.ZodType =>
  some({
    breakpoints: z.array(some({ condition: text, hitCondition: text, logMessage: text, ...optional }).extend(required)),
    lines: z.array(int32),
    source: some({ path: text, name: text }),
  });

/** In DAP an argument's name mostly tells its type, whatever the request. */
const COMMON = some({
  ...{ threadId: integer, frameId: integer, variablesReference: integer, requestId: integer },
  ...{ start: integer, count, startFrame: frames, levels: frames, line: int32, column: int32 },
  ...{ expression: expressionText, value: expressionText, text, name: expressionText },
  ...{
    memoryReference: text,
    offset: integer,
    context: text,
    filter: text,
    progressId: text,
    format: some({ hex: z.boolean() }),
  },
  instructionCount: count.max(MAX_INSTRUCTIONS, `the limit is ${MAX_INSTRUCTIONS} instructions`),
  instructionOffset: int32,
  data: z
    .base64()
    .refine((data) => Buffer.byteLength(data, "base64") <= MAX_WRITE_BYTES, `the limit is ${MAX_WRITE_BYTES} bytes`),
});

/** Launch configurations and custom requests have schemas of their own. */
const ANYTHING = some({});
const CUSTOM = some({ frameId: integer });
const OWN_SCHEMAS = new Map<string, z.ZodType>(
  Object.entries({
    launch: ANYTHING,
    attach: ANYTHING,
    // A script for the debugger, or input for the program, may be of any length.
    evaluate: COMMON.extend({ expression: text.optional() }),
    restart: some({ arguments: ANYTHING }),
    setBreakpoints: breakpoints({ line: int32 }),
    setFunctionBreakpoints: breakpoints({ name: text }),
    setInstructionBreakpoints: breakpoints({ instructionReference: text }, { offset: integer }),
    setDataBreakpoints: breakpoints({ dataId: text }, { accessType: z.enum(["read", "write", "readWrite"]) }),
    dataBreakpointInfo: COMMON.extend({ bytes: int32.positive().optional(), asAddress: z.boolean().optional() }),
    setExceptionBreakpoints: some({
      filters: z.array(text),
      filterOptions: z.array(z.looseObject({ filterId: text, condition: text.optional() })),
    }),
  }),
);

/** Some clients send null for what they leave out. In a launch configuration's `env`, null has a meaning. */
function withoutNulls(value: unknown, depth: number): unknown {
  if (depth === 0 || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  const given = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(given.map(([name, each]) => [name, withoutNulls(each, depth - 1)]));
}

export function checkedArguments(command: string, given: unknown, required: string[] = []): object {
  const holdsConfiguration = ["launch", "attach", "restart"].includes(command);
  const args = withoutNulls(given ?? {}, holdsConfiguration ? 1 : 3) as object;
  const schema = OWN_SCHEMAS.get(command) ?? (command.startsWith("cuda/") ? CUSTOM : COMMON);
  const { error } = schema.safeParse(args);
  if (error) throw debuggingErrors.badArguments(command, describeIssues(error));
  const missing = required.find((name) => !(name in args));
  if (missing) throw debuggingErrors.badArguments(command, `"${missing}" is missing`);
  return args;
}
