import { resolve } from "node:path";
import { parseArgs } from "node:util";

export const GPU_PARTS = ["gpu", "launches", "nan", "pytorch", "hook"];
const FURTHER_PARTS = ["host", "search", "triage", "steps", "scaling", "editor"];
const PARTS = [...GPU_PARTS, "dump", ...FURTHER_PARTS];
const OF_LANEWISE_ALONE = ["launches", "nan", "pytorch", "hook", "search", "triage", "editor"];

export const USAGE = `Usage: npm run bench -- [OPTION...] [DUMP]

With a GPU it measures live; without, on a dump and a host program. DUMP is of tiles.cu, and may be compressed.

  --all                  Also: ${FURTHER_PARTS.join(", ")}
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
  const parts = only?.split(",") ?? (values.all ? [...usual, ...FURTHER_PARTS] : usual);
  const unknown = parts.find((part) => !PARTS.includes(part));
  if (unknown !== undefined) throw new Error(`There is no part "${unknown}".`);
  const own = values.adapter && parts.find((part) => OF_LANEWISE_ALONE.includes(part));
  if (own) throw new Error(`"${own}" measures Lanewise alone. Choose other parts with --only.`);
  try {
    JSON.parse(launch);
  } catch (error) {
    throw new Error(`--launch takes a JSON object: ${error.message}`);
  }
  return { ...values, dump, parts, launch, rounds: count("rounds", rounds), factor: count("factor", factor) };
}
