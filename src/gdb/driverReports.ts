import { parseRecord, textOf } from "../mi/records";
import { DRIVER_LOG_RECORD, driverLogLine } from "./driverLog";
import type { News } from "./gdb";

/** What cuda-gdb and the driver say in passing about why kernels do not run, or cannot be debugged. */
export type DriverReport =
  | { kind: "noBackend" | "displayGpu" }
  | { kind: "noDevice" | "incompatibleDriver" | "unknownCodeFormat" | "noResources" | "attachFailed"; said: string }
  | { kind: "failed" | "pythonError"; said: string }
  | { kind: "noCodeForGpu"; architecture: number; symbol: string }
  | { kind: "launchFailed"; reason: string };

export const PYTHON_ERROR = /^Python Exception </;

/** The first that matches counts. */
const FAILURES = [
  ["noBackend", /Could not find CUDA Debugger back-end/],
  ["displayGpu", /All CUDA devices are used for display|X (is )?running on all devices/],
  ["noDevice", /^fatal:.*CUDBG_ERROR_NO_DEVICE_AVAILABLE/],
  ["incompatibleDriver", /Incompatible CUDA driver version|CUDA driver is not compatible|CUDBG_ERROR_INCOMPATIBLE_API/],
  ["unknownCodeFormat", /^CUDA ELF Image contains unknown ABI version/],
  ["noResources", /^The CUDA driver could not allocate|^Error: .*error=CUDBG_ERROR_(OS_RESOURCES|FORK_FAILED)/],
  ["attachFailed", /^(Failed to (initiate )?attach|Attach failed|Timed out waiting for the CUDA)/],
  ["attachFailed", /^(This CUDA driver does not support|The CUDA driver hit an internal error while) attaching/],
  ["attachFailed", /^Failed to .* library injection/],
  ["failed", /^fatal:.*CUDBG_ERROR|^The CUDA (Debugger API failed|driver has hit an internal error)/],
  // Error 40 only makes an attach try again.
  ["failed", /^Debugger backend has encountered an error \((?!40\))/],
  ["pythonError", PYTHON_ERROR],
] as const;

const FAILED_OPERATION = /^(?:warning: )?(?:Error: |Failed to )(.*)error=CUDBG_ERROR_(\w+)/;
/** These are no answer to a request, however wrong that was. */
const GRAVE_CODE =
  /^(INTERNAL|UNINITIALIZED|INVALID_DEVICE|INCOMPATIBLE_|INVALID_ENVVAR)|(_FAILURE|_WATCHDOGGED|ATTACH_NOT_POSSIBLE)$/;
/** Whatever the code, the debugger has lost its hold on the GPU when one of these fails. */
const CONTROL = /suspend|resume|step|breakpoint|event|initiali[sz]|internal error/i;
/** A bad address may fail with almost any code, and that is its answer. */
const MEMORY_ACCESS = /(read|write)[ _]\w+[ _]memory|device VA/i;

function isLossOfControl(line: string): boolean {
  const [, operation = "", code = ""] = FAILED_OPERATION.exec(line) ?? [];
  if (MEMORY_ACCESS.test(operation)) return code === "COMMUNICATION_FAILURE";
  return GRAVE_CODE.test(code) || CONTROL.test(operation);
}

const DRIVER_DETAIL = /^warning: Cuda Driver error detected: (?!Returning \d)(.*)/;
const FAILED_CALL = /^warning: Cuda .*API error detected: (\w+) returned \(?(\w+)(?:\(.*?\): (.*))?/;
const LAUNCH_CALL = /^(__)?cu(da)?(Graph)?Launch(?!HostFunc)/;

/** One failure takes several lines: the driver's details, then each API call that failed because of it. */
class ReportReader {
  private detail: string | undefined;
  private architecture: number | undefined;

  read(line: string): DriverReport | undefined {
    const [kind] = FAILURES.find(([, pattern]) => pattern.test(line)) ?? [];
    if (kind) return { kind, said: line.replace(/^fatal: +/, "") };
    if (isLossOfControl(line)) return { kind: "failed", said: line.replace(/^warning: |, error message=$/g, "") };
    const [, detail] = DRIVER_DETAIL.exec(line) ?? [];
    if (detail) return this.readDetail(detail);
    const [, call, code, meaning] = FAILED_CALL.exec(line) ?? [];
    if (!call) return undefined;
    const why = this.detail ?? meaning;
    this.detail = undefined;
    if (!LAUNCH_CALL.test(call)) return undefined;
    return { kind: "launchFailed", reason: `${call} returned ${code}${why ? ` (${why})` : ""}` };
  }

  private readDetail(detail: string): DriverReport | undefined {
    const [, architecture] = /^No device code available for GPU ISA (\d+)/.exec(detail) ?? [];
    const [, symbol] = /^Kernel \((\S+)\) cannot be found/.exec(detail) ?? [];
    const lacking = this.architecture;
    this.detail = detail;
    this.architecture = architecture ? Number(architecture) : undefined;
    return symbol && lacking ? { kind: "noCodeForGpu", architecture: lacking, symbol } : undefined;
  }
}

const MAY_REPORT = /cuda|cudbg|attach|Debugger backend|library injection|Python Exception/i;
/** In an attach, a few bytes of freed memory stand for the token. */
const REFUSAL = /^[^"]{0,16}?(\^error,.*)/;
/** These can be large, and are not parsed twice. */
const ANSWER = /^\d*\^done|^\*|^=(breakpoint|library)/;
const ERROR_FOR_VALUE = /<error[^:<>"]*: (Error: .*?)(?:\\n)?>/;

/** Leaves out the program's own text, which a record may quote. */
function debuggerWordsIn(line: string): string {
  const record = parseRecord(REFUSAL.exec(line)?.[1] ?? line);
  if (!record) return "";
  if ("text" in record) return record.text;
  if (record.name === DRIVER_LOG_RECORD) return driverLogLine(record.fields);
  return record.name === "error" ? (textOf(record.fields.msg) ?? "") : "";
}

/**
 * Reads the traffic, because text that comes while a command is pending is taken for that command's output, and most
 * refusals are only taken for no answer. The function returned ends it.
 */
export function onDriverReport(news: News, listener: (report: DriverReport) => void): () => void {
  const reader = new ReportReader();
  const onTraffic = (direction: string, line: string): void => {
    if (direction !== "received" || !MAY_REPORT.test(line)) return;
    const words = ERROR_FOR_VALUE.exec(line)?.[1] ?? (ANSWER.test(line) ? "" : debuggerWordsIn(line));
    for (const text of words.split("\n")) {
      const report = reader.read(text.trim());
      if (report) listener(report);
    }
  };
  news.on("traffic", onTraffic);
  return () => news.off("traffic", onTraffic);
}
