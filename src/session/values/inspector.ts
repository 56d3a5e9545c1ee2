/** Opens a frame for reading. */
import { Cancelled, ignoreRefusal } from "../../errors/debugging";
import { isUnknownName } from "../../errors/values";
import { selectFrame } from "../../gdb/control";
import { listFrames, type Frame } from "../../gdb/frames";
import type { Commands } from "../../gdb/commands";
import { outputRadix } from "../../gdb/variables";
import { isGpu } from "../scheduler";
import { currentFrame } from "../stack";
import { readIn, type Context, type Stop } from "../stop";
import { Cpp } from "./cpp";
import { Display, type Revisit } from "./display/display";
import { Fortran } from "./fortran/fortran";
import { isFortranSource } from "./fortran/types";
import { knowledgeAt, platformAt, sessionFacts } from "./knowledge";
import type { Language } from "./language";
import { driverCallAbove, driverCallIn } from "./lostRegisters";
import { Memory } from "./memory";
import { FrameVariables } from "./names/frameVariables";
import { Names } from "./names/names";
import { isOtherLanguage, OtherLanguage } from "./otherLanguage";
import { Reader } from "./reader";
import type { Radix } from "./scalars";

export interface Manner {
  /** By default, what the user has set the debugger to. */
  radix?: Radix;
  /** Assignments and calls are carried out. */
  mayChange?: boolean;
  cancel?: AbortSignal;
}

export interface Place {
  context: Context;
  frame: Frame;
  /** The driver function that has reused the frame's registers. */
  driverCall?: string;
}

/** `gdb` has the frame selected. */
export async function languageAt(
  gdb: Commands,
  { context, frame, driverCall }: Place,
  { radix, mayChange = false, cancel }: Manner,
): Promise<Language> {
  const effects = { areAllowed: mayChange, cancel, happened: false };
  const again = <Result>(job: (language: Language) => Promise<Result>, next?: Radix): Promise<Result> =>
    inspect(context, job, { radix: next });
  if (isFortranSource(frame.path))
    return new Fortran(gdb, context, effects, radix, (job, next) =>
      again((language) => job(language as Fortran), next),
    );
  if (!isGpu(context.owner) && isOtherLanguage(frame.path)) return new OtherLanguage(gdb, context, effects);
  const { types, here } = await knowledgeAt(gdb, context, frame);
  const reader = new Reader(gdb, context, types, new Memory(gdb, context), driverCall);
  const revisit: Revisit = (job, next) => again((language) => job((language as Cpp).display), next);
  return new Cpp(
    new Display(reader, radix, revisit),
    new Names(new FrameVariables(reader, here, frame), frame, here),
    frame,
    effects,
  );
}

export async function chosenRadix(gdb: Commands, stop: Stop): Promise<Radix | undefined> {
  const radix = await sessionFacts(stop).once("radix", () => outputRadix(gdb));
  return radix === 8 || radix === 16 ? radix : undefined;
}

/** Call it inside a job that has the context selected. */
export async function languageIn(gdb: Commands, context: Context, manner: Manner = {}): Promise<Language> {
  const [frame = { level: context.frame, address: 0n }, driverCall, radix] = await Promise.all([
    currentFrame(gdb, context).catch(ignoreRefusal),
    driverCallAbove(gdb, context),
    manner.radix ?? chosenRadix(gdb, context.stop),
    platformAt(gdb, context).catch(ignoreRefusal),
  ]);
  return languageAt(gdb, { context, frame, driverCall }, { ...manner, radix });
}

/** Runs `job` with the context selected. */
export function inspect<Result>(
  context: Context,
  job: (language: Language) => Promise<Result>,
  manner: Manner = {},
): Promise<Result> {
  if (manner.mayChange) context.stop.changes++;
  return readIn(context, async (gdb) => {
    if (manner.cancel?.aborted) throw new Cancelled();
    return job(await languageIn(gdb, context, manner));
  });
}

/**
 * The context, or on the GPU its nearest caller that knows the expression's names. A view of a kernel's variable then
 * stays up when the focus moves to a lane that is inside a device function.
 */
export function frameKnowing(given: Context, expression: string): Promise<Context> {
  if (!isGpu(given.owner)) return Promise.resolve(given);
  return readIn(given, async (gdb) => {
    const frames = await listFrames(gdb);
    for (const frame of frames.slice(given.frame)) {
      const context = { ...given, frame: frame.level };
      if (frame.level > given.frame) await selectFrame(gdb, frame.level);
      const language = await languageAt(gdb, { context, frame, driverCall: driverCallIn(frames[0]) }, {});
      const error = await language.checkNames(expression).catch((refusal: unknown) => refusal);
      if (!isUnknownName(error)) return context;
    }
    return given;
  });
}
