import type { Progress, SessionClient } from "../client";
import type { Target } from "../stop";
import type { Binding } from "./binding";

/** Tells the user why a program crawls while a condition is being tried. Cancelling pauses. */
export class ConditionProgress {
  private progress: Progress | undefined;

  constructor(
    private readonly client: SessionClient,
    private readonly pause: () => void,
  ) {}

  /** Call it whenever a running program may have gained a conditional breakpoint on the GPU, or passed one on the host. */
  begin(bindings: Binding[], target: Target): void {
    const conditional = bindings.filter(({ breakpoint }) => breakpoint.spec.condition);
    const onGpu = conditional.find((binding) => binding.deviceAddresses.size > 0 || binding.isInKernel(target));
    const slow = onGpu ?? conditional.find(({ condition }) => condition?.isUnderstood);
    if (this.progress || !slow) return;
    this.progress = this.client.progress(`Running until ${slow.breakpoint.spec.condition}`, true);
    this.progress.signal.addEventListener("abort", this.pause);
    if (!onGpu) this.progress.update("the program halts at each pass, to try it");
    else if (!slow.filter) this.progress.update("it is tried in every thread; blockIdx.x == N && … is much faster");
  }

  onGpu(): void {
    this.progress?.update("it is tested on the GPU");
  }

  searched(blocks: number, total: number): void {
    this.progress?.update(`block ${blocks} of ${total}`, blocks / total);
  }

  tested(threads: number, total: number): void {
    this.progress?.update(`thread ${threads} of ${total} at this hit; blockIdx.x == N && … is much faster`);
  }

  end(): void {
    this.progress?.end();
    this.progress = undefined;
  }
}
