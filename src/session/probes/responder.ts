/** Gives the hook its orders when it has halted the program. */
import { captureErrors, copyErrors } from "../../errors/copies";
import { Cancelled } from "../../errors/debugging";
import { messageOf } from "../../errors/userError";
import { realPath, splitName } from "../../host/copies/names";
import type { HookState, HookUnit } from "../hook/hook";
import type { HookEvent } from "../hook/layout";
import { recentLaunches, type LaunchRecord } from "../hook/records";
import type { Stop } from "../stop";
import type { Coverage } from "../stores/coverage";
import type { SecondRun } from "../stores/secondRun";
import type { Choice, Wish } from "./choice";
import type { Copies } from "./copies";
import { Postponed, type Answer } from "./dialogue";
import type { Goals } from "./goals";
import type { Notes } from "./notes";
import type { Units } from "./units";

export interface Wishes {
  now: Wish;
  /** With the breakpoints that wait for a later launch. Their copy is compiled ahead. */
  later: Wish;
  generation: number;
}

export class Responder {
  /** Optimised kernels have run that do not wait for their stores. */
  hasUnfenced = false;
  /** The event that the orders so far have been for. */
  private topic: HookEvent = "none";
  private pending: Answer | undefined;

  constructor(
    private readonly units: Units,
    private readonly copies: Copies,
    private readonly goals: Goals,
    private readonly notes: Notes,
    private readonly coverage: Coverage,
    private readonly secondRun: SecondRun | undefined,
  ) {}

  async respond(stop: Stop, state: HookState, wishes: () => Wishes): Promise<void> {
    const { pending } = this;
    this.pending = undefined;
    if (state.event === "done") await pending?.onDone?.(stop, state.result);
    else this.topic = state.event;
    try {
      const answer = (this.pending = await this.answer(stop, state, wishes));
      await stop.target.hook.order(stop, answer.order, answer.text);
    } catch (error) {
      if (!(error instanceof Postponed)) throw error;
    }
  }

  /** The next process starts with no copy. */
  onProcessEnded(): void {
    this.pending?.onAbandoned?.();
    this.pending = undefined;
    this.copies.forgetAll();
  }

  private async answer(stop: Stop, state: HookState, wishes: () => Wishes): Promise<Answer> {
    const { topic, goals } = this;
    const { hook } = stop.target;
    if (topic === "finished" && state.event !== "done") return goals.onFinished(stop, state.subject, state.result);
    if (topic === "held" && this.secondRun?.awaits(state.subject)) return { order: "goAndWait" };
    if (topic !== "unit" && topic !== "swapping" && topic !== "unfit") return { order: "go" };
    const [loaded, [record]] = await Promise.all([
      hook.unitAt(stop, state.unit),
      recentLaunches(stop, state.launches - state.subject + 1),
    ]);
    const kernel = record?.name ? await hook.text(stop, record.name) : undefined;
    if (topic === "unfit") {
      this.notes.printOnce(copyErrors.unfit(splitName(kernel ?? "").name));
      this.coverage.onUnfit(kernel ?? "");
    }
    if (topic === "swapping" && record) return this.onSwapping(stop, loaded, record, kernel ?? "");
    if (topic !== "unit") return { order: "go" };
    const asked = wishes();
    if (asked.later.checks && record) await this.units.noteCallers(stop, loaded, record);
    const answer = await this.plan(stop, loaded, kernel, asked);
    if (answer.order === "drop") this.copies.forget(loaded);
    if (!answer.onDone) await hook.markPlanned(stop, loaded, asked.generation);
    return answer;
  }

  private async onSwapping(stop: Stop, loaded: HookUnit, record: LaunchRecord, kernel: string): Promise<Answer> {
    const current = this.copies.currentOf(loaded);
    const gate = current?.gates.find(({ role }) => role === "captures");
    const copy = current?.choice.kernels.find(({ original }) => original === kernel);
    return gate && copy?.reaches(gate.place.path, gate.place.line)
      ? this.goals.onSwapping(stop, record, gate)
      : { order: "go" };
  }

  /** `kernel` is absent for a graph. */
  private async plan(
    stop: Stop,
    loaded: HookUnit,
    kernel: string | undefined,
    { now, later }: Wishes,
  ): Promise<Answer> {
    const isOptimised = loaded.isOptimised !== 0n;
    if (kernel === undefined) {
      this.notes.onGraph(now.plan);
      this.coverage.onGraph();
      return { order: "drop" };
    }
    if (await this.units.isPrebuilt(stop, loaded)) {
      this.hasUnfenced = true;
      this.coverage.onLibrary(await stop.target.hook.text(stop, loaded.origin));
      return { order: "ignoreOrigin" };
    }
    try {
      const answer = await this.copies.next(stop, loaded, now, kernel);
      if (answer.onDone) return answer;
      const unit = await this.units.of(stop, loaded);
      if (later.plan.key !== now.plan.key || later.checks?.key !== now.checks?.key)
        void this.copies.choiceFor(unit, later);
      const copied = answer.order === "go" ? answer.choice?.kernels.filter(({ refusal }) => !refusal) : [];
      const isCovered = answer.choice?.kind !== "edited" && copied?.length === answer.choice?.draft.kernels.length;
      this.hasUnfenced ||= isOptimised && !(answer.choice && isCovered);
      this.notes.onChoice(now, isOptimised, answer.choice);
      if (now.checks) this.coverage.onChoice(kernel, answer.choice);
      this.checkCapture(answer.choice);
      return answer;
    } catch (error) {
      if (error instanceof Postponed || error instanceof Cancelled) throw error;
      // Whatever has gone wrong with a copy, the program can run without one.
      if (loaded.image === 0n) this.coverage.onRunTimeCode();
      else if (now.checks) this.coverage.onRefusal(kernel, messageOf(error));
      return this.refuse(stop, loaded, now, messageOf(error));
    }
  }

  private async refuse(stop: Stop, loaded: HookUnit, { plan }: Wish, why: string): Promise<Answer> {
    const [isOptimised, capture] = [loaded.isOptimised !== 0n, this.goals.dueCapture];
    this.hasUnfenced ||= isOptimised;
    this.notes.onRefusal(plan, isOptimised, why);
    if (capture && loaded.image !== 0n) this.goals.fail(captureErrors.badHere(capture.expression, why));
    const unit = await this.units.of(stop, loaded).catch(() => undefined);
    if (unit?.edited) this.notes.printOnce(`The reloaded kernels do not run, and the program's own do. ${why}`);
    return { order: loaded.image === 0n ? "ignoreOrigin" : "drop" };
  }

  private checkCapture(choice: Choice | undefined): void {
    const capture = this.goals.dueCapture;
    if (!capture || !choice) return;
    const reaching = choice.draft.kernels.filter((kernel) => kernel.reaches(realPath(capture.path), capture.line));
    const isRefused = reaching.every(({ refusal }) => refusal);
    const why = choice.draft.complaints.get(0) ?? (isRefused ? reaching[0]?.refusal : undefined);
    if (why) this.goals.fail(captureErrors.badHere(capture.expression, why));
  }
}
