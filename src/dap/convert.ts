/** The session's things in DAP's forms. */
import type { DebugProtocol } from "@vscode/debugprotocol";
import { gridErrors } from "../errors/grid";
import { completeDim, focusText } from "../protocol/coordinates";
import { parseFocus } from "../input/focus";
import { formatAddress } from "../protocol/hex";
import type { Breakpoint } from "../session/breakpoints/list";
import { asSpace } from "../session/values/types/type";
import type { MemoryPlace } from "../session/values/variable";
import type { Sources } from "./sources";

/** `lineOffset` is what a client that counts lines from 0 needs added. */
export function toBreakpoint(
  { id, spec: { target }, status, note: caveat, copyNote }: Breakpoint,
  { lineOffset, sources }: { lineOffset: number; sources: Sources },
): DebugProtocol.Breakpoint {
  const note = [caveat, copyNote].filter(Boolean).join("\n\n") || undefined;
  const bound = status.state === "bound" ? status : undefined;
  const line = bound?.line ?? (target.kind === "line" ? target.line : undefined);
  const path = target.kind === "line" ? target.path : bound?.path;
  return {
    id,
    verified: status.state === "bound",
    ...(status.state !== "bound" && { message: status.message, reason: status.state }),
    ...(note !== undefined && status.state !== "failed" && { message: note }),
    ...(line !== undefined && { line: line + lineOffset }),
    ...(path !== undefined && { source: sources.describe(path) }),
  };
}

/** The address comes first, for clients that read it as a number. Device memory adds its space and owner. */
export function toMemoryReference({ address, space, owner }: MemoryPlace): string {
  return (
    formatAddress(address) +
    (space === "host" ? "" : `@${space}`) +
    (owner ? ` device ${owner.device} ${focusText(owner)}` : "")
  );
}

export function parseMemoryReference(reference: string, offset = 0): MemoryPlace {
  const [, digits, spaceName, ownerText] = /^(0x[\da-f]+|\d+)(?:@(\w+))?(?: (.+))?$/i.exec(reference) ?? [];
  const space = spaceName === undefined ? "host" : asSpace(spaceName);
  if (digits === undefined || !space) throw gridErrors.badMemoryReference(reference);
  const place = { address: BigInt.asUintN(64, BigInt(digits) + BigInt(offset)), space };
  if (!ownerText) return place;
  const { device = 0, kernel = 0, block, thread } = parseFocus(ownerText);
  return {
    ...place,
    owner: { device, kernel, block: completeDim(block, [0, 0, 0]), thread: completeDim(thread, [0, 0, 0]) },
  };
}
