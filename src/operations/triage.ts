import { describePlace, nameThreads, NOTHING_WRONG } from "../diagnose/summary";
import { formatDim, formatThread } from "../protocol/coordinates";
import { triage as readTriage, type Triage } from "../session/faults/triage";
import { nothing } from "./arguments";
import { operation } from "./operation";

function asText({ summary, focus, stack, locations, absentMemory, warning }: Triage): string {
  const frames = stack.flatMap((frame, level) => [
    `  #${level} ${describePlace(frame)}${frame.locals ? "" : " (the faulting instruction; its variables are gone)"}`,
    ...(frame.locals ?? []).map(({ name, value }) => `       ${name} = ${value}`),
  ]);
  const places = locations.map((group) => {
    const names = group.threads <= group.examples.length ? `: ${nameThreads(group)}` : "";
    const waiting = group.waiting > 0 ? `, ${group.waiting} waiting at a barrier` : "";
    return `  ${String(group.threads).padStart(7)} in ${group.kernelName} at ${describePlace(group)}${waiting}${names}`;
  });
  const sections = [
    summary || NOTHING_WRONG,
    absentMemory.length > 0 && `This is a lightweight dump. It has no ${absentMemory.join(", ")} memory.`,
    warning,
    `Kernel ${focus.kernelName}, grid ${focus.isGridSizeUnknown ? "at least " : ""}${formatDim(focus.gridDim)}, block size ${formatDim(focus.blockDim)}, device ${focus.device}`,
    [`Stack of ${formatThread(focus)}:`, ...frames].join("\n"),
    ["Threads by location:", ...places].join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export const triage = operation({
  name: "triage",
  schema: nothing,
  needs: "stop",
  run: ({ session }) => readTriage(session),
  forDumps: { purpose: "Explain a GPU dump; needs cuda-gdb, but no GPU", print: asText },
});
