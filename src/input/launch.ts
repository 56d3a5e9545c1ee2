/** Reads a launch or attach configuration as a user wrote it. */
import { closest } from "fastest-levenshtein";
import type * as z from "zod";
import { launchErrors } from "../errors/launch";
import { remoteErrors } from "../errors/remote";
import { describeIssues } from "../protocol/attributes";
import { attachOnly, launchSchema, PARENT_ATTRIBUTE, PROCESS_ID, type LaunchConfig } from "../protocol/launch";
import { withNsightDefaults } from "../protocol/nsight";
import { SECTIONS } from "../protocol/remote";

/** Attributes that editors add or read themselves. */
const EDITOR_ATTRIBUTES = new Set([
  ...["type", "request", "name", "noDebug", "presentation", "preLaunchTask", "postDebugTask", "debugServer"],
  ...["internalConsoleOptions", "serverReadyAction", "suppressMultipleSessionWarning", "windows", "linux", "osx"],
]);

function unknownAttributeWarnings(given: object, known: string[], section = ""): string[] {
  return Object.entries(given).flatMap(([name, value]) => {
    const inner = !section && Object.hasOwn(SECTIONS, name) ? SECTIONS[name] : undefined;
    if (inner && value) return unknownAttributeWarnings(value as object, Object.keys(inner.shape), `${name}.`);
    if (known.includes(name) || EDITOR_ATTRIBUTES.has(name) || name.startsWith("__")) return [];
    const nearest = known.find((other) => other.toLowerCase() === name.toLowerCase()) ?? closest(name, known);
    return [
      `Unknown launch attribute "${section}${name}" is ignored. The nearest known one is "${section}${nearest}".`,
    ];
  });
}

/** Null and empty strings mean absent, as Nsight's templates use them. */
function withoutBlanks(given: object): object {
  const isSection = (name: string, value: unknown): value is object =>
    Object.hasOwn(SECTIONS, name) && typeof value === "object" && !Array.isArray(value);
  const present = Object.entries(given).filter(([, value]) => value !== null && value !== "");
  return Object.fromEntries(
    present.map(([name, value]) => [name, isSection(name, value) ? withoutBlanks(value) : value]),
  );
}

function validate<Schema extends z.ZodObject>(
  schema: Schema,
  given: object,
): { data: z.output<Schema>; warnings: string[] } {
  const parsed = schema.safeParse(withoutBlanks(given));
  if (!parsed.success) throw launchErrors.badAttributes(describeIssues(parsed.error));
  return { data: parsed.data, warnings: unknownAttributeWarnings(given, Object.keys(schema.shape)) };
}

const CONFLICTS = [
  ["wsl", "pipeTransport", "Keep the one that reaches the program's machine."],
  ["autostart", "pipeTransport", 'The debugger behind the pipe can run the program itself; remove "autostart".'],
  ["autostart", "wsl", 'The debugger in WSL can run the program itself; remove "autostart".'],
  ...["target", "autostart"].flatMap((server) => [
    [server, "coreFile", "A dump needs no server."],
    [
      server,
      "processId",
      'Attach through "pipeTransport", or start the server with --attach and launch with "target".',
    ],
  ]),
];

function refuseConflicts(data: Record<string, unknown>): void {
  for (const [first = "", second = "", fix = ""] of CONFLICTS) {
    if (data[first] && data[second]) throw remoteErrors.conflict(first, second, fix);
  }
}

export interface ParsedConfig {
  config: LaunchConfig;
  warnings: string[];
}

export function parseLaunchConfig(given: Record<string, unknown>): ParsedConfig {
  const { data, warnings } = validate(launchSchema, withNsightDefaults(given));
  refuseConflicts(data);
  // A server that is already running has its program, and can hand the debugger a copy.
  if (!data.program && !data.coreFile && !(data.target && !data.autostart)) throw launchErrors.nothingToDebug(warnings);
  return { config: { ...data, noDebug: given.noDebug === true }, warnings };
}

export function parseAttachConfig(given: Record<string, unknown>): ParsedConfig {
  const { data, warnings } = validate(launchSchema.extend(attachOnly), given);
  refuseConflicts(data);
  const parent = typeof given[PARENT_ATTRIBUTE] === "string" ? given[PARENT_ATTRIBUTE] : undefined;
  const attach = { pid: parseInt(String(data.processId), 10), stops: data.stopOnAttach, parent };
  if (Number.isNaN(attach.pid)) throw launchErrors.badAttributes(`"processId": ${PROCESS_ID}`);
  return {
    config: { ...data, coreFile: undefined, envFile: undefined, stopAtEntry: false, noDebug: false, attach },
    warnings,
  };
}
