import { ELEMENT_TYPES } from "../protocol/elements";
import { refusal } from "./userError";

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export const gridErrors = {
  noSuchElement: (at: number[], shape: number[]) =>
    refusal(`An array of ${shape.join(" × ")} has no element [${at.join("][")}].`),
  tooLarge: (bytes: number, limit: number) =>
    refusal(
      `That is ${mebibytes(bytes)}, and the limit is ${mebibytes(limit)}. Read a part: pointer + offset, and a smaller shape.`,
    ),
  needsShape: (expression: string) =>
    refusal(`The length of ${expression} is not known. Give a shape, such as 16, 16.`),
  hasOwnLayout: (expression: string, shape: number[]) =>
    refusal(
      `${expression} is laid out as ${shape.join(" × ")}. Leave the shape, type and pitch empty, or show its pointer.`,
    ),
  tooManyDimensions: (expression: string) =>
    refusal(`${expression} has more than three dimensions. Index it, or give a shape.`),
  tooManyExtents: () => refusal("A shape has at most three numbers. Multiply the outer ones, as in 2 * 3, 4, 5."),
  needsElementType: (type: string) =>
    refusal(`Elements of type ${type} are not plain numbers. Choose an element type: ${ELEMENT_TYPES.join(", ")}.`),
  notInMemory: (expression: string) =>
    refusal(`${expression} is not a pointer or an array in memory. Give one that is.`),
  pitchTooSmall: (name: string, pitch: number, needed: number) =>
    refusal(`The ${name} is ${pitch} bytes, but what it steps over takes ${needed}. It counts bytes, not elements.`),
  partlyReadable: (readable: number, wanted: number, reason: string) =>
    refusal(`Only the first ${readable} of ${wanted} bytes can be read. Check the shape and element type. ${reason}`),
  badMemoryReference: (reference: string) =>
    refusal(`"${reference}" is not a memory reference. Use a variable's, or 0x….`),
  runToNeedsIndices: () => refusal('Run to Thread needs a block or a thread, such as "block 3000 thread (5,2)".'),
  runToFailed: (reason: string) => refusal(`Cannot run to that line. ${reason}`),
  usage: (form: string) => refusal(`Write: ${form}. "cuda help" lists the commands.`),
  cannotSave: (path: string, reason: string) => refusal(`${path} was not written: ${reason}. Choose another name.`),
};
