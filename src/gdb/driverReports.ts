import { parseRecord } from "../mi/records";
import { DRIVER_LOG_RECORD, driverLogLine } from "./driverLog";
import type { News } from "./gdb";

/** What cuda-gdb and the driver say in passing about why kernels do not run, or cannot be debugged. */
export type DriverReport =
  | { kind: "noBackend" | "displayGpu" }
  | { kind: "noDevice" | "incompatibleDriver" | "unknownCodeFormat" | "fatal"; said: string }
  | { kind: "noCodeForGpu"; architecture: number; symbol: string }
  | { kind: "launchFailed"; reason: string };

/** The first that matches counts. */
const FAILURES = [
  ["noBackend", /Could not find CUDA Debugger back-end/],
  ["displayGpu", /All CUDA devices are used for display|X (is )?running on all devices/],
  ["noDevice", /^fatal:.*CUDBG_ERROR_NO_DEVICE_AVAILABLE/],
  ["incompatibleDriver", /Incompatible CUDA driver version|CUDA driver is not compatible|CUDBG_ERROR_INCOMPATIBLE_API/],
  ["unknownCodeFormat", /^CUDA ELF Image contains unknown ABI version/],
  ["fatal", /^fatal:.*CUDBG_ERROR/],
] as const;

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

/** Reads the traffic, because text that comes while a command is pending is taken for that command's output. */
export function onDriverReport(news: News, listener: (report: DriverReport) => void): void {
  const reader = new ReportReader();
  news.on("traffic", (direction, line) => {
    const text = direction === "received" && /cuda|cudbg/i.test(line) ? textIn(line) : undefined;
    const report = text && reader.read(text.trim());
    if (report) listener(report);
  });
}

function textIn(line: string): string | undefined {
  const record = /^[~&A-Za-z]/.test(line) || line.startsWith(`=${DRIVER_LOG_RECORD},`) ? parseRecord(line) : undefined;
  return record && ("text" in record ? record.text : driverLogLine(record.fields));
}
