/** What the extension and its webviews say to each other. */
import type { GpuThread } from "./coordinates";
import type { ElementType } from "./elements";
import type { CaptureSummary } from "./launches";
import type { AcrossResult, ArrayResult } from "./messages";

export interface LaneWatchSettings {
  expressions: string[];
  scope: "warp" | "block";
  display: "table" | "heat";
}

/** Exactly one of `result` and `error` is set. */
export interface LaneWatchRow {
  expression: string;
  result?: AcrossResult;
  error?: string;
}

export type ToLaneWatch =
  | { kind: "reading" }
  | { kind: "notice"; settings: LaneWatchSettings; text: string }
  | { kind: "rows"; settings: LaneWatchSettings; rows: LaneWatchRow[]; focus: GpuThread; frame?: string };

export type FromLaneWatch =
  | { kind: "add" | "remove"; expression: string }
  | { kind: "choose"; choice: Partial<Pick<LaneWatchSettings, "scope" | "display">> }
  | { kind: "focus"; thread: Omit<GpuThread, "device"> };

/** The array viewer's form, as typed. Empty fields take their default. */
export interface ArrayQuery {
  expression: string;
  shape: string;
  pitch: string;
  slicePitch: string;
  elementType: ElementType | "";
}

export type ArrayData = Omit<ArrayResult, "data"> & { bytes: Uint8Array };

export type ToArrayViewer =
  | { kind: "query"; query: ArrayQuery }
  | { kind: "notice"; text: string }
  | { kind: "array"; array: ArrayData };

export type FromArrayViewer = { kind: "query"; query: ArrayQuery } | { kind: "save" } | { kind: "watch"; at: number[] };

export type CaptureData = CaptureSummary & { bytes: Uint8Array; states: Uint8Array };

export interface ToCaptureViewer {
  capture: CaptureData;
}

export type FromCaptureViewer = { kind: "save" } | ({ kind: "stop" } & Pick<GpuThread, "block" | "thread">);

/** Every page sends this once it listens. */
export interface Ready {
  kind: "ready";
}
