/** A run that the user has started with one of the debugger's own commands. */
import type { Halt } from "../../gdb/halt";
import { isGpu, type Owner } from "../scheduler";
import type { Context, Stop } from "../stop";
import { ownerOf, position, Step, type Motion, type Move, type StepKind } from "./motions";

const STEPS: [command: RegExp, kind: StepKind, byInstruction: boolean][] = [
  [/^\s*(n|next|u|until|adv|advance|-exec-(next|until))(\s|$)/, "over", false],
  [/^\s*(s|step|-exec-step)(\s|$)/, "in", false],
  [/^\s*(ni|nexti|-exec-next-instruction)(\s|$)/, "over", true],
  [/^\s*(fin|finish|-exec-finish)(\s|$)/, "out", false],
];

/** The debugger forgets its step at any halt, also one that the user does not see. A step of ours then takes over. */
export class ConsoleRun implements Motion {
  readonly topFrame = undefined;
  private hasTakenOver = false;

  constructor(private readonly step?: Step) {}

  static async of(command: string, context: Context, hostThread: number): Promise<ConsoleRun> {
    const [, kind, byInstruction = false] = STEPS.find(([pattern]) => pattern.test(command)) ?? [];
    if (!kind || isGpu(context.owner)) return new ConsoleRun();
    const step = new Step(kind, context.owner, hostThread, byInstruction);
    step.aimFrom(await position(context.stop, context.owner, kind === "in" ? 0 : context.frame));
    return new ConsoleRun(step);
  }

  get stepping(): Owner | undefined {
    return this.hasTakenOver ? this.step?.stepping : undefined;
  }

  /** Never asked for, since the command has made it. */
  first(): Promise<Move> {
    return Promise.resolve({ command: "continue" });
  }

  async next(stop: Stop, halt: Halt, cutShort: boolean): Promise<Move | undefined> {
    if (!cutShort && !this.hasTakenOver) return undefined;
    if (!this.step) return { command: "continue", owner: ownerOf(halt) };
    this.hasTakenOver = true;
    return this.step.next(stop, halt, cutShort);
  }
}
