import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { basename, join } from "node:path";
import { test } from "node:test";
import { Cubin } from "../../src/host/cubin/cubin";
import { Destination } from "../../src/session/execution/destination";
import { findRoute } from "../../src/session/execution/route";
import { isToolkitSource } from "../../src/session/toolkitSource";
import { SAME_PATHS } from "../../src/protocol/pathMap";
import { buildCubin } from "../support/cubins";
import { lineOf, PROGRAMS, temporaryFolder } from "../support/programs";

const OPTIMISED = ["-O3", "-lineinfo"];

/** Each function's instructions, with its labels' offsets and the lines that nvdisasm prints before each. */
function disassemble(path) {
  const listing = execFileSync("nvdisasm", ["-c", "-gi", path], { encoding: "utf8", maxBuffer: 1 << 28 });
  return listing
    .split(/^\.text\./m)
    .slice(1)
    .map((text) => {
      const name = text.slice(0, text.indexOf(":"));
      const labels = new Map([[name, 0]]);
      const instructions = Array.from(text.matchAll(/([^]*?)\/\*([\da-f]{4,})\*\/\s+(.*?)\s*;/g), (match) => {
        const offset = parseInt(match[2], 16);
        for (const [, label] of match[1].matchAll(/^(\S+):$/gm)) labels.set(label, offset);
        const lines = Array.from(
          match[1].matchAll(/## File "(.*?)", line (\d+)/g),
          ([, file, line]) => `${basename(file)}:${line}`,
        );
        return { offset, text: match[3], lines };
      });
      return { name, labels, instructions };
    });
}

const KINDS = [
  [/^BRA\b/, "branch"],
  [/^CALL\.REL\S* `/, "relativeCall"],
  [/^CALL\b/, "call"],
  [/^RET\b/, "return"],
  [/^EXIT\b/, "exit"],
  [/^(BRX|JM[PX])U?\b/, "unknown"],
  [/^(BAR|UCGABAR_WAIT)\b/, "barrier"],
  [/^(BSYNC|BREAK|BSSY|YIELD|WARPSYNC|LEPC|BMOV|BPT|NANOSLEEP)\b/, "join"],
] as const;

/** The instructions are ptxas's work, so the source is compiled only once for each kind of build. */
function buildsOf(t, source) {
  const all = execFileSync("nvcc", ["--list-gpu-code"], { encoding: "utf8" }).trim().split("\n");
  const generations = new Map(all.toReversed().map((code) => [code.slice(0, -1), code]));
  return ["-G", "-O3"].flatMap((kind) => {
    const ptx = join(temporaryFolder(t), "code.ptx");
    execFileSync("nvcc", ["-ptx", "-std=c++17", kind, join(PROGRAMS, source), "-o", ptx]);
    return [...generations.values()].map((code) => ({ ptx, flags: [kind, `-arch=${code}`] }));
  });
}

test("control flow reads as nvdisasm reads it, on each generation of GPU", (t) => {
  const seen = new Set();
  for (const { ptx, flags } of buildsOf(t, "steps.cu")) {
    const { path, functions } = buildCubin(t, ptx, flags);
    for (const { name, labels, instructions } of disassemble(path)) {
      for (const { offset, text } of instructions) {
        const flow: any = functions.get(name)!.flowAt(offset);
        const [bare, where] = [text.replace(/^@\S+ /, ""), `${flags.join(" ")} ${name}+${offset}: ${text}`];
        assert.equal(flow.kind, KINDS.find(([pattern]) => pattern.test(bare))?.[1] ?? "plain", where);
        seen.add(flow.kind);
        const target = /`\((.*)\)/.exec(text)?.[1];
        if ("target" in flow) assert.equal(flow.target, labels.get(target!), where);
        if ("isConditional" in flow) assert.equal(flow.isConditional, /^@|\.(U|DIV|CONV)\b| !?U?P\d/.test(text), where);
        if (flow.kind === "call") assert.equal(functions.get(name)!.callees.get(offset), functions.get(target!), where);
      }
    }
  }
  assert.equal(seen.size, KINDS.length + 1);
});

test("traps, stack checks and the jumps over them read as nvdisasm reads them", (t) => {
  const seen = new Set();
  for (const { ptx, flags } of buildsOf(t, "bypasses.cu")) {
    const { path, functions } = buildCubin(t, ptx, flags);
    for (const { name, labels, instructions } of disassemble(path)) {
      const code = functions.get(name)!;
      const predicatesOf = ({ text }) =>
        [/^@(!?)(P\d)/.exec(text), / (!?)(UP\d),/.exec(text)].flatMap((match) =>
          match ? { register: match[2], isSet: !match[1] } : [],
        );
      const jumpsTo = (to) =>
        instructions.filter(
          ({ text, offset }) => offset !== to && /BRA.*`/.test(text) && labels.get(/`\((.*)\)/.exec(text)![1]) === to,
        );
      const expected = instructions.flatMap(({ text, offset }, index) =>
        text.includes("BPT")
          ? {
              address: code.address + BigInt(offset),
              isStackCheck: instructions
                .slice(0, index)
                .slice(-4)
                .some((each) => each.text.includes("LMEMHIOFF")),
              bypasses: jumpsTo(offset + 16).map(predicatesOf),
            }
          : [],
      );
      assert.deepEqual(code.traps, expected, `${flags.join(" ")} ${name}`);
      for (const { isStackCheck, bypasses } of expected) seen.add(`${isStackCheck} ${bypasses[0]?.[0]?.register[0]}`);
    }
  }
  assert.deepEqual([...seen].sort(), ["false P", "false U", "false undefined", "true P"]);
});

/** Steps that begin at the first instruction of a tagged line or at an address, in a kernel or in a function that it calls. */
function stepsIn({ cubin, functions }, source) {
  const lineAt = (code, offset) => {
    const { scope, line, startsRow } = code.stretchAt(offset);
    return startsRow && line ? line : scope.call;
  };
  const find = (name, tag) => {
    const code = [...functions].find(([each]) => each.includes(name))[1];
    for (let offset = 0; code.holds(code.address + BigInt(offset)); offset += 16) {
      const { path = "", line } = lineAt(code, offset) ?? {};
      if (path.endsWith(source) && line === lineOf(source, tag)) return { code, offset };
    }
    assert.fail(`${name} has no code at @${tag}.`);
  };
  const framesAt = ({ code, offset }) => {
    const { scope } = code.stretchAt(offset);
    return Array(scope.start === undefined ? 1 : scope.depth + 1).fill({ address: code.address + BigInt(offset) });
  };
  const afterCall = ({ code, offset }) =>
    code.flowAt(offset).kind === "call" ? { code, offset: offset + 16 } : afterCall({ code, offset: offset + 16 });
  return (kind, from, ...callers) => {
    const holder = typeof from === "bigint" && cubin.functionAt(from);
    const start = holder ? { code: holder, offset: Number(from - holder.address) } : find(from[0], from[1]);
    const frames = [start, ...callers.map(([caller, at]) => afterCall(find(caller, at)))].flatMap(framesAt);
    const { scope, line } = start.code.stretchAt(start.offset);
    const level = line?.path.endsWith(source) || scope.start === undefined ? 0 : scope.depth;
    const destination = Destination.of(kind, frames, level, cubin, (path) => isToolkitSource(SAME_PATHS, path))!;
    const route = findRoute(destination, destination.positionOf(frames)!);
    const ends = [...route.marks].map((address) => {
      const code = cubin.functionAt(address);
      const offset = Number(address - code.address);
      const { scope: inner, line: own } = code.stretchAt(offset);
      let outer = inner;
      while (outer.parent?.start === offset && outer.parent.call) outer = outer.parent;
      return code.flowAt(offset).kind === "unknown" ? "jump" : (outer.start === offset ? outer.call : own).line;
    });
    return { ...route, ends: [...new Set(ends)].sort() };
  };
}

test("a step from the last line of a while loop ends at its test, and one from there in its body or after it", (t) => {
  const step = stepsIn(buildCubin(t, "signals.cu", ["-G", "-arch=sm_90"]), "signals.cu");
  const body = lineOf("signals.cu", "turn");
  const { ends, isShort, isPlain, marks } = step("over", ["4spin", "turn"]);
  assert.deepEqual([ends, isShort, isPlain], [[body - 1], true, false]);
  assert.deepEqual(step("over", [...marks][0]).ends, [body, body + 2]);
});

test("routes through library code built with -G", async (t) => {
  const step = stepsIn(buildCubin(t, "collectives.cu", ["-G", "-arch=sm_90"]), "collectives.cu");
  const lines = (...tags) => tags.map((tag) => lineOf("collectives.cu", tag)).sort();

  for (const [kernel, from, ...to] of [
    ["6reduceP", "sum", "summed"],
    ["6reduceP", "scan", "scanned"],
    ["6groupsP", "tile", "rank"],
    ["6groupsP", "tile-sum", "sync"],
    ["8matricesP", "one-line-loop", "filled"],
    ["4flowP", "inlined-loop", "pass"],
    ["4flowP", "branch", "break", "pass-end"],
    ["4flowP", "pass-end", "pass"],
    ["4flowP", "descend", "flow-end"],
  ]) {
    await t.test(`@${from} is run through, to @${to.join(" or @")}`, () => {
      const { ends, isShort } = step("over", [kernel, from]);
      assert.deepEqual([ends, isShort], [lines(...to), false]);
    });
  }

  await t.test("a line without calls or loops is left to the debugger", () => {
    const { ends, isShort, isPlain } = step("over", ["6reduceP", "summed"]);
    assert.deepEqual([ends, isShort, isPlain], [lines("scan"), true, true]);
  });

  await t.test("so is each line of a loop, one round at a time", () => {
    const { ends, isShort } = step("over", ["4flowP", "churn-round"]);
    assert.deepEqual([ends, isShort], [lines("churn"), true]);
    const [address] = step("over", ["4flowP", "churn-round"]).marks;
    assert.equal(step("over", address).isShort, true);
  });

  await t.test("Step Out of an inlined call ends in its caller, and of a real one at the return address", () => {
    assert.deepEqual(step("out", ["4flowP", "churn-round"]).ends, lines("inlined-loop"));
    const { marks } = step("out", ["6choose", "early-return"], ["4flowP", "choose"]);
    assert.equal(marks.size, 1);
  });

  await t.test("a return leads on into the caller", () => {
    assert.deepEqual(step("over", ["6choose", "late-return"], ["4flowP", "choose"]).ends, lines("descend"));
  });
});

test("routes through optimised library code", async (t) => {
  const built = buildCubin(t, "collectives.cu", [...OPTIMISED, "-arch=sm_90"]);

  await t.test("each instruction has the inlined calls that nvdisasm gives it", () => {
    let deepest = 0;
    for (const { name, instructions } of disassemble(built.path)) {
      for (const { offset, lines } of instructions.filter((each) => each.lines.length > 0)) {
        const { scope, line } = built.functions.get(name)!.stretchAt(offset)!;
        const chain = [line!];
        for (let outer = scope; outer.call; outer = outer.parent!) chain.push(outer.call);
        const named = chain.map((each) => `${basename(each.path)}:${each.line}`);
        assert.deepEqual(named, lines.slice(-named.length), `${name}+${offset}`);
        const places = built.cubin.linesAt(built.functions.get(name)!.address + BigInt(offset));
        assert.deepEqual(
          places.map((each) => `${basename(each.path)}:${each.line}`),
          named,
        );
        assert.ok(
          places.slice(0, -1).every(({ symbol }) => /^\w+$/.test(symbol ?? "")),
          JSON.stringify(places),
        );
        deepest = Math.max(deepest, scope.depth);
      }
    }
    assert.ok(deepest > 5);
  });

  await t.test("Step Over passes all that is inlined from CUB", () => {
    const { ends } = stepsIn(built, "collectives.cu")("over", ["6reduceP", "load"]);
    assert.ok(ends.length > 0 && ends.every((line) => line >= lineOf("collectives.cu", "scanned")), ends.join());
  });

  await t.test("a module that is cut short, or for an unknown GPU, is not read", () => {
    assert.equal(Cubin.parse(built.file.subarray(0, 1000)), undefined);
    assert.equal(Cubin.parse(Buffer.from(built.file).fill(140, 48, 50)), undefined);
  });
});

test("calls that may never return, barriers and exits", (t) => {
  const [debug, optimised] = [["-G"], OPTIMISED].map((flags) =>
    stepsIn(buildCubin(t, "steps.cu", [...flags, "-arch=sm_90"]), "steps.cu"),
  );
  for (const step of [debug, optimised]) {
    const [wait, exchange] = [step("over", ["5stall", "wait"]), step("over", ["7barrier", "exchange"])];
    assert.deepEqual([wait.isShort, wait.callsLoop], [false, true]);
    assert.deepEqual([exchange.isShort, exchange.callsLoop], [false, false]);
  }
  assert.ok(optimised("over", ["5leave", "leave"]).exits.size > 0);
});

test("the benchmark's lines keep the other warps frozen", (t) => {
  const built = buildCubin(t, "tiles.cu", ["-G", "-arch=sm_90"]);
  const code = [...built.functions].find(([name]) => name.includes("5tiles"))![1];
  const routes = [];
  for (let offset = 0; code.stretchAt(offset)!.line!.line < lineOf("tiles.cu", "transpose"); offset += 16) {
    if (code.stretchAt(offset)!.offset !== offset) continue;
    const frames = [{ level: 0, address: code.address + BigInt(offset) }];
    const destination = Destination.of("over", frames, 0, built.cubin, () => false)!;
    const { isShort, isPlain } = findRoute(destination, destination.positionOf(frames)!);
    routes.push(isShort && isPlain);
  }
  assert.deepEqual(routes, [...Array(10).fill(true), false]);
});
