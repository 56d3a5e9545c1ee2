import { buildErrors } from "../errors/build";
import { describeIssues } from "../protocol/attributes";
import { nvccTaskSchema, type NvccTask } from "../protocol/nvccTask";

function rejectObsolete(given: Record<string, unknown>): void {
  const options = [given.deviceDebug, given.extraOptions, given.hostOptions].flat().join(" ");
  if (/(^| )-?G0( |$)/.test(options)) throw buildErrors.obsoleteDebugLevel();
  if (given.emulation || /(^| )(-deviceemu|--device-emulation)\b/.test(options)) throw buildErrors.obsoleteEmulation();
  if (/32|^x86$/.test([given.machine].join()) || /(^| )(-m|--machine)[ =]?32\b/.test(options)) {
    throw buildErrors.obsolete32Bit();
  }
}

/** Validates a task. An empty string means absent, as an unset `${env:NAME}` gives one. */
export function parseNvccTask(given: Record<string, unknown>): NvccTask {
  rejectObsolete(given);
  const present = Object.entries(given).filter(([, value]) => value !== null && value !== "");
  const parsed = nvccTaskSchema.safeParse(Object.fromEntries(present));
  if (!parsed.success) throw buildErrors.badProperties(describeIssues(parsed.error));
  return parsed.data;
}
