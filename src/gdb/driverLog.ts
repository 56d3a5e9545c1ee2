import { textOf, type MiTuple } from "../mi/records";

export const DRIVER_LOG_RECORD = "cuda-driver-log";

/**
 * cuda-gdb 13.2 sends the driver's log as notifications, and no longer warns of a failed call itself.
 * This gives such a record in the words of the versions before it.
 */
export function driverLogLine(fields: MiTuple): string {
  const message = (textOf(fields.message) ?? "").replace(/\s+/g, " ");
  const [, code, call] = /^Returning \d+ \((\w+)\) from (\w+)/.exec(message) ?? [];
  if (call) return `warning: Cuda Driver API error detected: ${call} returned ${code}`;
  return `warning: Cuda Driver ${fields.level === "error" ? "error" : "warning"} detected: ${message}`;
}
