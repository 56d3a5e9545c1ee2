/** The kinds of attribute that the launch schemas are made of. */
import * as z from "zod";

// Compiling a schema's parser takes longer than the few small messages that it will see.
z.config({ jitless: true });

export const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

export const flag = (description: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(false).describe(description);

export const strings = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description);

export const variableName = z.string().regex(/^[^=\s\0]+$/, "expected a variable name without spaces or =");
export const variableList = z.array(z.object({ name: variableName, value: z.string() }));

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map((issue) => `"${z.core.toDotPath(issue.path)}": ${issue.message.replace(/^Invalid (input|option): /, "")}`)
    .join("; ");
}

export function asRecord(given: z.output<typeof variableList> | Record<string, string> = {}): Record<string, string> {
  return Array.isArray(given) ? Object.fromEntries(given.map(({ name, value }) => [name, value])) : given;
}
