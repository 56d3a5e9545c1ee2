/** Which kernels run without checks on their stores, and why. The user hears of each, since it can hide a NaN. */
import { basename } from "node:path";
import { copyErrors } from "../../errors/copies";
import { splitName } from "../../host/copies/names";
import { UNCHECKED_EVENT } from "../../protocol/stores";
import type { SessionClient } from "../client";
import { layersOf, type Choice } from "../probes/choice";

const BULK_STORES = "It has bulk or surface stores, which have no check.";
const NOT_SEEN = "None of its plain, vector and atomic stores made it; a matrix store may have.";
const IN_GRAPH = "A kernel in a graph runs as it was built.";
const NO_SOURCE = "No copy of its kernel could be made.";

export class Coverage {
  /** By a kernel's mangled name. */
  private readonly reasons = new Map<string, string>();
  /** What a sentence calls each piece of unchecked code, and why it is. */
  private readonly gaps = new Map<string, string>();
  private readonly told = new Set<string>();

  constructor(
    private readonly client: SessionClient,
    /** Whether a filter for NaN or infinity is on: for this kernel, or for any. */
    private readonly isSought: (kernel?: string) => boolean,
  ) {}

  onGraph(): void {
    this.add("kernels in graphs", IN_GRAPH);
  }

  onLibrary(path: string): void {
    this.add(`the kernels of ${basename(path)}`, "It is a prebuilt library.");
  }

  onRunTimeCode(): void {
    this.add("kernels that are compiled or loaded at run time", "They cannot be copied.");
  }

  onUnfit(kernel: string): void {
    this.addKernel(kernel, "Its checked copy needs more of the GPU than the launch has.");
  }

  /** For the whole unit of this kernel. */
  onRefusal(kernel: string, why: string): void {
    this.reasons.set(kernel, why);
    this.add(`${splitName(kernel).name} and the other kernels of its file`, why);
  }

  onChoice(kernel: string, choice: Choice | undefined): void {
    if (!choice) return this.onRefusal(kernel, copyErrors.noCommand().message);
    const copied = layersOf(choice).flatMap(({ kernels }) => kernels.map(({ original }) => original));
    for (const { original, refusal, hasUnseenStores } of choice.draft.kernels) {
      const whyNotBeside = typeof choice.beside === "string" && !copied.includes(original) ? choice.beside : undefined;
      const why = refusal ?? whyNotBeside ?? (hasUnseenStores ? BULK_STORES : undefined);
      if (why) this.addKernel(original, why);
      else if (copied.includes(original)) this.reasons.set(original, NOT_SEEN);
    }
  }

  /** Why a change was not caught at its store. `kernel` is absent for a graph. */
  whyUnseen(kernel: string | undefined): string {
    return `The store itself is not known. ${kernel === undefined ? IN_GRAPH : (this.reasons.get(kernel) ?? NO_SOURCE)}`;
  }

  /** Call it when a filter may have been turned on. */
  tell(): void {
    for (const [what, why] of this.isSought() ? this.gaps : []) {
      if (this.told.size === this.told.add(what).size) continue;
      this.client.print("console", `NaNs and infinities are not looked for in ${what}. ${why}\n`);
    }
  }

  onExit(): void {
    if (!this.isSought() || this.gaps.size === 0) return;
    const message = `Some kernels were not checked for NaNs and infinities: ${[...this.gaps.keys()].join("; ")}.`;
    this.client.print("console", `${message} Find First NaN checks those too.\n`);
    this.client.notify(UNCHECKED_EVENT, { message });
  }

  private addKernel(kernel: string, why: string): void {
    this.reasons.set(kernel, why);
    if (this.isSought(kernel)) this.add(splitName(kernel).name, why);
  }

  private add(what: string, why: string): void {
    this.gaps.set(what, why);
    this.tell();
  }
}
