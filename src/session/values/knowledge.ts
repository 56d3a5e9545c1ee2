/** What holds at a place in the code at every stop: the types there, and what names mean. */
import { isUnknownName } from "../../errors/values";
import type { Frame } from "../../gdb/frames";
import type { News } from "../../gdb/gdb";
import type { Commands } from "../../gdb/commands";
import { learnGenericPointer } from "../../gdb/memory";
import { evaluateInteger } from "../../gdb/variables";
import { isGpu } from "../scheduler";
import type { Context, Stop } from "../stop";
import type { Platform } from "./types/builtins";
import type { Type } from "./types/type";
import { TypeReader } from "./types/typeReader";

const REMEMBERED_PLACES = 512;

export class Facts {
  readonly types = new Map<string, Type>();
  private readonly known = new Map<string, Promise<unknown>>();

  once<Result>(key: string, find: () => Promise<Result>): Promise<Result> {
    if (!this.known.has(key)) {
      const finding = find();
      this.known.set(key, finding);
      // Any other failure may be one thread's, or one stop's.
      finding.catch((error: unknown) => isUnknownName(error) || this.known.delete(key));
    }
    return this.known.get(key) as Promise<Result>;
  }
}

const sessions = new WeakMap<News, Map<string, Facts>>();

function factsOf(news: News, key: string): Facts {
  const places = sessions.get(news) ?? new Map<string, Facts>();
  if (!sessions.has(news)) news.on("libraryLoaded", () => places.clear());
  sessions.set(news, places);
  if (places.size > REMEMBERED_PLACES) places.clear();
  const facts = places.get(key) ?? new Facts();
  places.set(key, facts);
  return facts;
}

/** What holds until a library loads, or a user's command may have changed the debugger's settings. */
export function sessionFacts({ target }: Stop): Facts {
  return factsOf(target.news, "session");
}

export function forgetKnowledge(news: News): void {
  sessions.get(news)?.clear();
}

export function platformAt(gdb: Commands, { stop, owner }: Context): Promise<Platform> {
  return sessionFacts(stop).once(`platform ${isGpu(owner)}`, () => readPlatform(gdb));
}

/** In a frame without debug information, the debugger keeps the language of the last one. */
async function readPlatform(gdb: Commands): Promise<Platform> {
  const questions = ["sizeof(long)", "sizeof(void*)", "(int)((char)-1 < 0)"];
  const [longSize = 8, pointerSize = 8, signed] = (
    await Promise.all(questions.map((each) => evaluateInteger(gdb, each, "c")))
  ).map(Number);
  return { longSize, pointerSize, charIsSigned: signed === 1 };
}

export interface Knowledge {
  types: TypeReader;
  /** About this instruction. */
  here: Facts;
}

/** A launch has a number of its own, so code that has been unloaded is never mistaken for the next at its address. */
export async function knowledgeAt(gdb: Commands, context: Context, frame: Frame): Promise<Knowledge> {
  const { stop, owner } = context;
  const side = isGpu(owner) ? `kernel ${owner.kernel}` : "host";
  const at = (...key: unknown[]): Facts => factsOf(stop.target.news, [side, ...key].join());
  const platform = await platformAt(gdb, context);
  const onGenericPointer = (witness: string): Promise<void> =>
    at().once("generic pointer", () => learnGenericPointer(gdb, witness));
  const types = new TypeReader(gdb, platform, at(frame.path, frame.function).types, isGpu(owner), onGenericPointer);
  return { types, here: at(frame.address, frame.function, frame.level > 0) };
}
