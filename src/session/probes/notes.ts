/** Tells the user, on each breakpoint, where it is tested and in what code it stops. */
import { basename } from "node:path";
import { isPythonSource } from "../../diagnose/pythonOutline";
import { copyErrors } from "../../errors/copies";
import { splitName } from "../../host/copies/names";
import type { Breakpoint, BreakpointList } from "../breakpoints/list";
import type { SessionClient } from "../client";
import { isNamed, type Choice, type Wish } from "./choice";
import { wantsGate, type LineOf, type Plan } from "./plan";

const SLOW = "The debugger tests this at every hit, which is slow in a large launch.";
const NO_COPY = "This kernel is optimised, and has no -G copy.";
const IN_GRAPH = "A kernel in a graph runs as it was built.";

const copyRuns = (kernels: string[]): string =>
  `A -G copy of ${kernels.join(", ")} runs in place of the optimised code. It may round differently, and a bug that ` +
  'needs optimisation may vanish in it. "cuda copies off" in the debug console, or "debugCopies": false, turns this off.';

export class Notes {
  /** Whether a copy has been loaded for it, once that has been tried. */
  readonly isServed = new WeakMap<Breakpoint, boolean>();
  /** The kernels that run as -G copies of optimised ones. */
  readonly debugCopies = new Set<string>();
  private readonly printed = new Set<string>();

  constructor(
    private readonly client: SessionClient,
    private readonly list: BreakpointList,
    private readonly onVerdict: (breakpoint: Breakpoint, isOnGpu: boolean) => void,
  ) {}

  /** What is known before any launch. `whyNoHook` follows "because". */
  foresee({ ungated, gates }: Plan, whyNoHook: string | undefined): void {
    for (const [breakpoint, why] of ungated) this.annotate(breakpoint, `${SLOW} ${why}`);
    for (const { breakpoint } of whyNoHook ? gates : [])
      if (breakpoint) this.annotate(breakpoint, `${SLOW} There is no launch hook, because ${whyNoHook}.`);
  }

  onGraph({ lines }: Plan): void {
    for (const line of lines) if (wantsGate(line.breakpoint)) this.refuse(line, false, IN_GRAPH);
  }

  /** Code that is compiled at run time is usually Python's, and says nothing about a breakpoint in another file. */
  onRefusal({ lines }: Plan, isOptimised: boolean, why: string): void {
    const isJit = why === copyErrors.notEmbedded().message;
    for (const line of lines) if (!isJit || isPythonSource(line.path)) this.refuse(line, isOptimised && !isJit, why);
  }

  onChoice({ plan, debugCopies }: Wish, isOptimised: boolean, choice: Choice | undefined): void {
    const addsDebug = isOptimised && choice?.kind === "debug";
    const namesOf = (kernels: Choice["kernels"]): string[] => [
      ...new Set(kernels.map((k) => splitName(k.original).name)),
    ];
    for (const line of plan.lines) {
      const { breakpoint, path } = line;
      const planned = plan.gates.find((each) => each.breakpoint === breakpoint)?.gate;
      const added = choice?.draft.added.find(({ slot }) => slot === planned?.slot);
      const complaint = choice?.draft.complaints.get(planned?.slot ?? -1);
      const kernels = choice?.draft.kernels.filter((kernel) => kernel.reaches(path, added?.line ?? line.line)) ?? [];
      const refused = kernels.find(({ refusal }) => refusal);
      const copied = choice?.kernels.filter((kernel) => kernels.includes(kernel) && !kernel.refusal) ?? [];
      if (planned && isOptimised && !debugCopies)
        this.refuse(line, false, '"debugCopies" is off, and the kernel is optimised.');
      if (refused && copied.length === 0) this.refuse(line, isOptimised, refused.refusal ?? "");
      else if (copied.length === 0 && complaint && kernels.length > 0) this.refuse(line, false, complaint);
      if (copied.length === 0 || (!addsDebug && !added)) continue;
      const isPartial = planned?.isPartial || (added && complaint && planned?.roleWith(added.rungs) === "filters");
      const tested = !added
        ? complaint && `${SLOW} ${complaint}`
        : `This is tested on the GPU${isPartial ? ", in part" : ""}.`;
      const exception = refused && `${splitName(refused.original).name} runs as it was built. ${refused.refusal}`;
      const parts = [
        tested ?? plan.ungated.get(breakpoint),
        added && complaint,
        addsDebug && copyRuns(namesOf(copied)),
        exception,
      ];
      this.annotate(breakpoint, parts.filter(Boolean).join(" "));
      this.isServed.set(breakpoint, true);
      this.onVerdict(breakpoint, added !== undefined);
    }
    const running = addsDebug ? choice.kernels.filter(({ refusal }) => !refusal) : [];
    for (const name of namesOf(running)) this.debugCopies.add(name);
    if (running.length > 0) this.printOnce(copyRuns(namesOf(running)));
    for (const breakpoint of this.list.all) {
      const { target } = breakpoint.spec;
      if (target.kind === "function" && running.some(({ original }) => isNamed(original, target.name)))
        this.isServed.set(breakpoint, true);
    }
  }

  printOnce(text: string): void {
    if (!this.printed.has(text)) this.client.print("console", `${text}\n`);
    this.printed.add(text);
  }

  /** Another unit may serve the breakpoint, before or after. */
  private refuse({ breakpoint, path, line }: LineOf, lacksCopy: boolean, why: string): void {
    if (this.isServed.get(breakpoint) || !(lacksCopy || wantsGate(breakpoint))) return;
    const note = `${lacksCopy ? NO_COPY : SLOW} ${why}`;
    this.annotate(breakpoint, note);
    this.printOnce(`${basename(path)}:${line}: ${note}`);
    this.isServed.set(breakpoint, false);
    this.onVerdict(breakpoint, false);
  }

  private annotate(breakpoint: Breakpoint, note: string): void {
    if (breakpoint.copyNote !== note) this.list.annotate(breakpoint, note, "copyNote");
  }
}
