import { checkMachine, type Machine } from "../../diagnose/doctor/machine";
import { machineProblems, toolProblems } from "../../errors/doctor";
import { withVersions } from "../../errors/findings/machine";
import type { DriverReport } from "../../gdb/driverReports";
import { programEnvironment, type LaunchPlan } from "../../host/launchPlan";
import type { Finding } from "../../protocol/findings";
import type { Target } from "../stop";
import { readVersions } from "./versions";

const WSL_DOUBT = "wsl-debug-interface-unknown";
const DOUBTS = [WSL_DOUBT, "no-driver-library"];
/** What the debugger has done before one of these says nothing of what came after. */
const FAILURES = ["debugger-failed", "debugger-driver-mismatch"];

function findingFor(report: DriverReport): Finding | undefined {
  switch (report.kind) {
    case "noBackend":
      return machineProblems.noDebuggerBackend();
    case "displayGpu":
      return machineProblems.displayGpuRefused();
    case "noDevice":
      return machineProblems.noGpu(report.said);
    case "incompatibleDriver":
      return toolProblems.driverRefusedDebugger(report.said);
    case "unknownCodeFormat":
      return toolProblems.debuggerTooOld(report.said);
    case "noResources":
      return toolProblems.debuggerLacksResources(report.said);
    case "attachFailed":
    case "failed":
      return toolProblems.debuggerFailed(report.said);
    case "pythonError":
      return toolProblems.pythonFailed(report.said);
    default:
      return undefined;
  }
}

/** What the machine and the debugger have against every kernel breakpoint. Nothing is checked until it is asked. */
export class MachineWatch {
  private readonly found: Finding[] = [];
  private machine: Promise<Machine> | undefined;
  private readonly reported = new Map<string, Promise<void>>();

  constructor(
    private readonly target: Target,
    private readonly plan: LaunchPlan,
    private readonly isLocal: boolean,
    private readonly onFound: (finding: Finding) => void,
  ) {}

  get obstacles(): Finding[] {
    return this.found.filter((finding) => finding.level === "error" && !this.isDisproved(finding));
  }

  /** The debugger's failures, which count even where it has stopped in a kernel before. */
  get failures(): Finding[] {
    return this.obstacles.filter(({ id }) => FAILURES.includes(id));
  }

  /** Might be the reason, when nothing else is. */
  async doubts(): Promise<Finding[]> {
    const { findings } = await this.check();
    return findings.filter((finding) => DOUBTS.includes(finding.id) && !this.isDisproved(finding));
  }

  check(): Promise<Machine> {
    return (this.machine ??= this.survey());
  }

  /** Waits until what the debugger has reported is told. */
  async settled(): Promise<void> {
    await Promise.all(this.reported.values());
  }

  receive(report: DriverReport): void {
    const finding = findingFor(report);
    if (finding && !this.reported.has(finding.id)) this.reported.set(finding.id, this.tell(finding, report));
  }

  private async tell(finding: Finding, { kind }: DriverReport): Promise<void> {
    const { target, isLocal, plan } = this;
    // The check may know why the driver offers no GPU.
    if (kind === "noDevice") return this.check().then(() => this.addUnlessExplained(finding));
    if (!FAILURES.includes(finding.id)) return this.add(finding);
    // No driver has a part in reading a dump.
    if (target.live)
      this.add(withVersions(finding, await readVersions(target, isLocal ? plan.debuggerEnv : undefined)));
  }

  /** A program can find the driver by ways of its own. */
  private isDisproved({ id }: Finding): boolean {
    return ["no-driver", "no-driver-library"].includes(id) && this.target.usesCuda;
  }

  private addUnlessExplained(finding: Finding): void {
    if (!this.found.some(({ topic }) => topic === finding.topic)) this.add(finding);
  }

  private add(finding: Finding): void {
    if (this.found.some(({ id, level }) => id === finding.id && level === finding.level)) return;
    this.found.push(finding);
    this.onFound(finding);
  }

  private async survey(): Promise<Machine> {
    if (!this.target.knowsCuda) this.add(toolProblems.notCudaGdb());
    if (!this.isLocal) return { findings: [], architectures: [] };
    const machine = await checkMachine(this.plan.debuggerEnv, programEnvironment(this.plan));
    for (const finding of machine.findings) {
      if (this.isDisproved(finding)) continue;
      if (finding.level === "error" || ["display-gpu", WSL_DOUBT].includes(finding.id)) this.add(finding);
    }
    return machine;
  }
}
