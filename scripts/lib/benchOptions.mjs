import { resolve } from "node:path";
import { parseArgs } from "node:util";

const PARTS = ["gpu", "launches", "nan", "pytorch", "dump", "host", "search", "triage", "steps", "scaling", "editor"];

export const USAGE = `Usage: npm run bench -- [OPTION...] [DUMP]

With a GPU it measures live; without, on a dump and a host program. DUMP is of tiles.cu, and may be compressed.

  --all                  Also: ${PARTS.slice(5).join(", ")}
  --only PART,...        Of ${PARTS.join(", ")}
  --rounds N             Sessions for each median (5)
  --factor N             How much larger the jobs of "scaling" get (10)
  --adapter COMMAND      Another DAP adapter, which serves on standard input and output
  --launch JSON          More launch attributes; \${program} and \${dump} stand for those paths
  --console-prefix TEXT  What the other adapter's console wants before a debugger command
  --bundle-only          Only build, for a machine that reaches no registry`;

function count(name, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${name} takes a whole number above 0, not "${text}".`);
  return Number(text);
}

export function parseOptions(args, hasGpu) {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }];
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...{ help: flag, all: flag, "bundle-only": flag, only: text, rounds: text, factor: text },
      ...{ adapter: text, launch: text, "console-prefix": text },
    },
  });
  const { only, rounds = "5", factor = "10", launch = "{}" } = values;
  if (positionals.length > 1) throw new Error("Name one dump at most.");
  const dump = positionals[0] && resolve(process.env.INIT_CWD ?? ".", positionals[0]);
  const usual = hasGpu && !dump ? ["gpu", ...(values.adapter ? [] : ["launches", "nan"])] : ["dump", "host"];
  const parts = only?.split(",") ?? (values.all ? [...usual, ...PARTS.slice(5)] : usual);
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown !== undefined) throw new Error(`There is no part "${unknown}".`);
  if (
    values.adapter &&
    parts.some((part) => ["launches", "nan", "pytorch", "search", "triage", "editor"].includes(part))
  ) {
    throw new Error(
      '"launches", "nan", "pytorch", "search", "triage" and "editor" measure Lanewise alone. Choose other parts with --only.',
    );
  }
  try {
    JSON.parse(launch);
  } catch (error) {
    throw new Error(`--launch takes a JSON object: ${error.message}`);
  }
  return { ...values, dump, parts, launch, rounds: count("rounds", rounds), factor: count("factor", factor) };
}
