/**
 * Which lines of a source file are GPU code. The debugger cannot say before the kernel loads: until then it puts a
 * kernel's breakpoints on host stubs, or slides them into the next host function.
 */

interface Body {
  /** The first line of the signature, then the lines of the two braces. */
  start: number;
  open: number;
  close: number;
  deviceOnly: boolean;
  mayBeDevice: boolean;
  /** Set for a `__global__` function. */
  kernel?: string;
  /** A lambda's first and last lines are shared with the function around it. */
  nested: boolean;
}

const NOT_CODE =
  /\/\/.*|\/\*[^]*?\*\/|R"([^(\s]*)\([^]*?\)\1"|"(?:\\[^]|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'|^[ \t]*#(?:\\\r?\n|.)*/gm;

/** CUDA's own words, and the macros that libraries have for them. */
const MAY_MARK_DEVICE = /__(device|global)__|\b[A-Z\d_]*(DEVICE|HOSTDEV|LAMBDA|KOKKOS_\w*FUNCTION|HD\b|HDI\b)/;

/** The name before the first parenthesis that is not an attribute's. */
function functionName(header: string): string {
  const names = Array.from(header.matchAll(/([\w:]+)\s*(?:<[^()]*>\s*)?\(/g), ([, name = ""]) => name);
  return names.find((name) => !/^(__\w+__|decltype|sizeof|alignas|requires)$/.test(name)) ?? "";
}

/** Function bodies, or none when the braces do not add up, as `#if` can cause. */
function findBodies(code: string): Body[] {
  const bodies: Body[] = [];
  const open: (Body | undefined)[] = [];
  let [header, headerLine, line] = ["", 1, 1];
  for (const [piece] of code.matchAll(/[{};\n]|[^{};\n]+/g)) {
    if (piece === "{") {
      const nested = open.some(Boolean);
      const kernel = /\b__global__\b/.test(header) ? functionName(header) : undefined;
      const deviceOnly = kernel !== undefined || (/\b__device__\b/.test(header) && !/\b__host__\b/.test(header));
      const mayBeDevice = MAY_MARK_DEVICE.test(header);
      const isFunction = nested
        ? deviceOnly || (mayBeDevice && /\]|LAMBDA/.test(header))
        : header.includes(")") && !/=\s*$/.test(header);
      open.push(
        isFunction
          ? { start: headerLine, open: line, close: line, deviceOnly, mayBeDevice, kernel, nested }
          : undefined,
      );
    } else if (piece === "}") {
      if (open.length === 0) return [];
      const body = open.pop();
      if (body) bodies.push({ ...body, close: line });
    } else if (piece === "\n") line++;
    if ("{};".includes(piece)) header = "";
    else if (header !== "") header += piece;
    else if (piece.trim() !== "") [header, headerLine] = [piece, line];
  }
  return open.length === 0 ? bodies : [];
}

export class SourceOutline {
  private readonly bodies: Body[];
  private readonly lines: string[];

  constructor(source: string) {
    const code = source.replace(NOT_CODE, (skipped) => skipped.replace(/[^\n]/g, " "));
    this.bodies = findBodies(code);
    this.lines = code.split("\n");
  }

  /** The last `count` lines with code up to this one, without comments and strings. Empty when there is no source. */
  codeUpTo(line: number, count: number): string {
    return this.lines
      .slice(0, line)
      .filter((code) => /\w/.test(code))
      .slice(-count)
      .join("\n");
  }

  /** Each `__global__` definition, with its first line and those of its braces. */
  kernels(): { name: string; line: number; open: number; close: number }[] {
    return this.bodies.flatMap(({ kernel, start, open, close }) =>
      kernel ? [{ name: kernel, line: start, open, close }] : [],
    );
  }

  isDeviceOnly(line: number): boolean {
    return this.around(line).some((body) => body.deviceOnly);
  }

  /** Also in a function for both sides. */
  mayBeDevice(line: number): boolean {
    return this.around(line).some((body) => body.mayBeDevice) || this.isDeviceOnly(line);
  }

  isInCppFunction(line: number): boolean {
    return this.around(line).length > 0;
  }

  /** nvcc gives each GPU function a host stub, whose code is on the signature and the closing brace. */
  isHostStub(line: number): boolean {
    return this.around(line).some(
      (body) => body.deviceOnly && !body.nested && (line <= body.open || line === body.close),
    );
  }

  isKernelSignature(line: number): boolean {
    return this.around(line).some((body) => body.kernel !== undefined && line <= body.open);
  }

  /** Whether a breakpoint that moved from one line to another has left its function. */
  leavesFunction(from: number, to: number): boolean {
    return this.around(from).some((body) => to > body.close);
  }

  /** The `extern __shared__` arrays that a line can see, which the debugger leaves out of the locals. */
  dynamicSharedAt(line: number): string[] {
    const body = this.around(line).at(-1);
    const visible = this.lines.filter(
      (code, index) =>
        index < line &&
        code.includes("__shared__") &&
        (!this.around(index + 1).length || index + 1 >= (body?.start ?? 1)),
    );
    const declarations = visible.join("\n").matchAll(/\bextern\s[^;]*?__shared__[^;]*?(\w+)\s*\[\s*\]/g);
    return [...new Set(Array.from(declarations, ([, name = ""]) => name))];
  }

  private around(line: number): Body[] {
    return this.bodies.filter((body) =>
      body.nested ? body.open < line && line < body.close : body.start <= line && line <= body.close,
    );
  }
}
