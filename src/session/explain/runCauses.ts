/** Why a kernel breakpoint was not hit, as far as only the end of the run can tell. */
import { basename } from "node:path";
import { filesWithoutDebugInfo, type Binary } from "../../diagnose/doctor/binary";
import { buildProblems, pythonProblems, runProblems } from "../../errors/doctor";
import type { Finding } from "../../protocol/findings";
import { candidateUnits, mayHoldUnnamed } from "./buildCauses";
import type { BreakpointHistory } from "./history";

export interface RunSummary {
  /** Something about the machine or the debugger kept every kernel breakpoint from being hit. */
  blocked: boolean;
  /** Something about the machine may have done so. */
  doubted: boolean;
  attached: boolean;
  usedCuda: boolean;
  /** Absent when it holds no GPU code. */
  program?: Binary;
  /** The first, since one failure often causes the rest. */
  failedLaunch?: string;
  failuresHidden: boolean;
  kernelsThatRan: string[];
}

/** Whether the user has seen it do its job. */
export function wasHit({ binding, wasReached }: BreakpointHistory): boolean {
  const { hits, stopsAtHit, breakpoint } = binding;
  if (hits === 0) return wasReached && !breakpoint.spec.condition;
  return Array.from({ length: hits }, (_, index) => index + 1).some(stopsAtHit);
}

function whyNotLoaded({ file, label }: BreakpointHistory, { program }: RunSummary): Finding[] {
  const neverLoaded = runProblems.neverLoaded(file ? basename(file) : label, !file?.endsWith(".cu"));
  return program && file && mayHoldUnnamed(program, file)
    ? [buildProblems.noDeviceDebugInfo(program.name), neverLoaded]
    : [neverLoaded];
}

function whyNotOnGpu({ origin, file, hasStub, isInModule, causes }: BreakpointHistory, run: RunSummary): Finding[] {
  const units = origin && file ? candidateUnits(origin.binary, file) : [];
  const without =
    origin && units.some(({ debugInfo }) => debugInfo === "none") ? filesWithoutDebugInfo(origin.binary) : [];
  if (origin && !isInModule && without.length > 0) {
    return [buildProblems.someWithoutDeviceDebugInfo(without, origin.binary.name), runProblems.noCodeForLine(false)];
  }
  if (run.failedLaunch) return [runProblems.launchFailed(run.failedLaunch)];
  // With optimised code or a changed source, a line may have no code although its kernel ran.
  const wouldBind = isInModule || (hasStub && units.length > 0 && units.every(({ debugInfo }) => debugInfo === "full"));
  if (run.doubted && !isInModule)
    return [runProblems.notSeen("the debugger saw no GPU code for it, and may be unable to")];
  if (run.attached) return [runProblems.notSeen("its code was not on the GPU while the debugger was attached")];
  if (wouldBind && causes.length === 0) return [runProblems.neverLaunched(run.failuresHidden)];
  return [runProblems.noCodeForLine(!origin && !isInModule)];
}

function whyNotInPython({ isInString }: BreakpointHistory, file: string, run: RunSummary): Finding[] {
  if (run.blocked) return [];
  if (!run.usedCuda) return [runProblems.cudaNeverUsed()];
  const failure = run.failedLaunch ? [runProblems.launchFailed(run.failedLaunch)] : [];
  return [...failure, pythonProblems.kernelNeverLoaded(basename(file), isInString)];
}

export function runCauses(history: BreakpointHistory, run: RunSummary): Finding[] {
  const { binding, origin, causes, wasOnGpu, isInModule, hasStub } = history;
  const { condition, hitCondition = "" } = binding.breakpoint.spec;
  if (binding.isCountedOnGpu) return [runProblems.hitCountNotMet(undefined, hitCondition)];
  if (binding.hits > 0) return [runProblems.hitCountNotMet(binding.hits, hitCondition)];
  const wasMisunderstood = binding.conditionProblem !== undefined && binding.condition?.isUnderstood === false;
  if (condition && (wasMisunderstood || (history.conditionFails && !wasOnGpu)))
    return [runProblems.badCondition(condition)];
  if (binding.mayHaveMissed)
    return [runProblems.notSeen("some threads passed it untested, during a pause or a run to one thread")];
  if (wasOnGpu) {
    if (run.blocked) return [];
    const mayHaveFailed = !run.kernelsThatRan.includes(history.kernelName ?? "") && run.failedLaunch;
    const failure = mayHaveFailed ? [runProblems.launchFailed(mayHaveFailed)] : [];
    return failure.length > 0 && !condition
      ? failure
      : [...failure, runProblems.notReached(condition, history.setLate)];
  }
  if (causes.some(({ level }) => level === "error")) return [];
  if (history.file && !history.builtFile) return whyNotInPython(history, history.file, run);
  const isKnown = origin !== undefined || isInModule || hasStub || binding.falseAddresses.size > 0;
  // Code that is compiled at run time is known only through the debugger's GPU side.
  if (!isKnown) return run.blocked && run.usedCuda ? [] : whyNotLoaded(history, run);
  if (run.blocked) return [];
  return run.usedCuda ? whyNotOnGpu(history, run) : [runProblems.cudaNeverUsed()];
}
