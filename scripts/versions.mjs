// Usage: versions.mjs [VERSION...] [PART_OF_A_PATH...]
// Runs all of test/adapter on each cuda-gdb. A test may fail only for a gap that is declared here.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { fail, succeeds } from "./lib/project.mjs";
import { fromCondaForge } from "./lib/tools.mjs";

/** A gap covers the failures whose test's name and error, on the line below it, match `failure`. */
const GAPS = {
  12.1: [
    {
      what: "It opens no dump of CUDA 13",
      failure:
        /too old for the GPU code|^endings: dump, launching|^gpuStops: |^faults: (triage (prints|--json)|a thread that has jumped)|^speed: .*(disassembler|across threads|focus switch)/,
    },
  ],
  12.9: [
    { what: "It reads no __constant__ variable in a dump of CUDA 13", failure: /const memory .* \(invalid warp\)/ },
    {
      what: "It knows neither exceptions 31 and 32 nor a warp's barrier",
      failure: /^gpuStops: (exceptions 31|the driver's word)/,
    },
  ],
  13.2: [],
};

const RESULTS = resolve(".cache/versions");
const isVersion = (arg) => /^\d+\.\d+$/.test(arg);
const args = process.argv.slice(2);
const filters = args.filter((arg) => !isVersion(arg));

function outcomesOn(version) {
  const packages = [`cuda-gdb=${version}`];
  const env = { ...process.env, LANEWISE_TEST_GDB: fromCondaForge(`cuda-gdb-${version}`, packages, "cuda-gdb") };
  const [log, outcomes] = ["log", "jsonl"].map((ending) => `${RESULTS}/${version}.${ending}`);
  rmSync(outcomes, { force: true });
  console.log(`\ncuda-gdb ${version}; the whole output goes to ${log}`);
  const reporters = [
    `--test-reporter-destination=${log}`,
    `--test-reporter=${resolve("scripts/lib/outcomeReporter.mjs")}`,
    `--test-reporter-destination=${outcomes}`,
  ];
  const files = filters.length > 0 ? filters : ["test/adapter/"];
  succeeds(process.execPath, ["scripts/test.mjs", ...files, ...reporters], { env });
  const lines = existsSync(outcomes) ? readFileSync(outcomes, "utf8").split("\n").filter(Boolean) : [];
  if (lines.length === 0) fail(`No test ran on cuda-gdb ${version}.`);
  return lines.map((line) => JSON.parse(line));
}

/** Prints what the version did, and gives whether that is as declared. */
function isAsDeclared(gaps, outcomes) {
  const failed = outcomes.filter(({ failure }) => failure);
  const gapOf = ({ name, failure }) => gaps.find((gap) => gap.failure.test(`${name}\n${failure}`));
  const undeclared = failed.filter((outcome) => !gapOf(outcome));
  const closed = gaps.filter((gap) => filters.length === 0 && !failed.some((outcome) => gapOf(outcome) === gap));
  console.log(`  ${outcomes.length - failed.length} of ${outcomes.length} tests pass.`);
  for (const gap of gaps) {
    const covered = failed.filter((outcome) => gapOf(outcome) === gap);
    console.log(`  Declared: ${gap.what} (${covered.length})`);
    for (const { name } of covered) console.log(`    ${name}`);
  }
  for (const { what } of closed) console.log(`  DECLARED, BUT NO TEST FAILS FOR IT: ${what}`);
  for (const { name, failure } of undeclared) console.log(`  FAILED: ${name}\n${failure.replace(/^/gm, "    ")}`);
  return undeclared.length + closed.length === 0;
}

mkdirSync(RESULTS, { recursive: true });
for (const version of args.some(isVersion) ? args.filter(isVersion) : Object.keys(GAPS)) {
  if (!isAsDeclared(GAPS[version] ?? [], outcomesOn(version))) process.exitCode = 1;
}
