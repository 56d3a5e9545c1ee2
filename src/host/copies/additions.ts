/** Compiles a source with statements added, and narrows each of them until it compiles. */
import { CompileFailure, copyErrors } from "../../errors/copies";
import type { Spot } from "./preprocessed";
import { Ptx } from "./ptx";
import { ADDED_FILE, type AddedCode } from "./rewrite";
import type { Source } from "./sources";

/** How a term is written: as typed, with small classes such as __half converted, or not at all. */
export type Rung = "plain" | "converted" | "dropped";

/** Code to run just before a line. `path` is a real path. */
export interface Addition extends AddedCode {
  /** The names that each term uses. */
  terms: string[][];
  /** C++ statements, with each term inside `inTerm`. Nothing if too few terms are left. */
  write(rungs: Rung[]): string | undefined;
}

export interface Added extends AddedCode {
  rungs: Rung[];
}

export interface Compiled {
  ptx: Ptx;
  added: Added[];
  /** Why an addition, or its first term, was left out, by its slot. */
  complaints: Map<number, string>;
}

const marker = (...numbers: number[]): string => `\n# 1 "${[ADDED_FILE, ...numbers].join("-")}"\n`;

/** So that the compiler's complaint names the term. */
export function inTerm(slot: number, term: number, text: string): string {
  return `${marker(slot, term)}${text}${marker(slot)}`;
}

interface Attempt extends Added {
  addition: Addition;
  spot: Spot;
}

/** Each of the compiler's errors, with the gate and term that it is in or was instantiated from. */
function blame(output: string): { slot: number; term?: number; said: string }[] {
  return output.split(/^(?=\S.*\(\d+\): )/m).flatMap((report) => {
    const said = /^.*\): (?:catastrophic )?error[^:]*: (.*)/.exec(report)?.[1];
    const [, slot, term] = new RegExp(`${ADDED_FILE}-(\\d+)(?:-(\\d+))?`).exec(report) ?? [];
    return said && slot ? { slot: Number(slot), term: term === undefined ? undefined : Number(term), said } : [];
  });
}

function explain(said: string): string {
  if (said.includes("__lanewise")) return "It uses a class's own operator, or a value that is not a plain number.";
  return `The compiler says: ${said}.`;
}

export async function compileWith(source: Source, additions: Addition[], preamble: string): Promise<Compiled> {
  const { compiler, preprocessed } = source;
  const complaints = new Map<number, string>();
  let attempts = additions.flatMap((addition): Attempt | [] => {
    const spot = preprocessed.spotAt(addition.path, addition.line);
    if (typeof spot === "string" || (addition.stops && !spot.isSimple)) {
      complaints.set(addition.slot, typeof spot === "string" ? spot : copyErrors.severalPlaces);
      return [];
    }
    const rungs = addition.terms.map((names) =>
      names.every((n) => spot.safeNames?.has(n) ?? true) ? "plain" : "dropped",
    );
    if (rungs.includes("dropped")) complaints.set(addition.slot, "It would change what the lambda captures.");
    return { ...addition, line: spot.line, rungs, addition, spot };
  });
  for (;;) {
    attempts = attempts.filter(({ addition, rungs }) => addition.write(rungs) !== undefined);
    const blocks = attempts.map(({ addition, slot, rungs, spot }) => ({
      spot,
      block: `${marker(slot)}{ ${addition.write(rungs)} }`,
    }));
    // The first line names the source, which the debug information is called after.
    const text = preprocessed
      .withBlocks(blocks)
      .replace(/^.*\n/, (first) => first + marker() + preamble + "\n" + first);
    try {
      const ptx = await compiler.compile(blocks.length > 0 ? text : preprocessed.text, "debug");
      return { ptx: new Ptx(ptx, compiler.command.directory), added: attempts, complaints };
    } catch (error) {
      const blamed = error instanceof CompileFailure ? blame(error.output) : [];
      if (!(error instanceof CompileFailure) || attempts.length === 0) throw error;
      attempts = attempts.flatMap((attempt) => {
        const own = blamed.filter(({ slot }) => slot === attempt.slot);
        if (own.length === 0 && blamed.length > 0) return attempt;
        const terms = own.flatMap(({ term }) => term ?? []);
        const lower = (rung: Rung): Rung =>
          rung === "plain" && own.some(({ said }) => said.includes("__lanewise")) ? "converted" : "dropped";
        const rungs = attempt.rungs.map((rung, term) => (terms.includes(term) ? lower(rung) : rung));
        if (terms.length === 0 || rungs.includes("dropped"))
          complaints.set(attempt.slot, own[0] ? explain(own[0].said) : error.message);
        return terms.length > 0 ? { ...attempt, rungs } : [];
      });
    }
  }
}
