import type { Finding } from "../../protocol/findings";

/** `topic` is the anchor of a section of docs/troubleshooting.md. */
type Maker = (id: string, topic: string, message: string, fix: string) => Finding;

/** A fix has its code between « and ». */
function fixOf(marked: string): Pick<Finding, "fix" | "code"> {
  const code = marked.match(/(?<=«).*?(?=»)/g);
  return { fix: marked.replace(/[«»]/g, ""), ...(code && { code }) };
}

export const error: Maker = (id, topic, message, fix) => ({ id, level: "error", message, ...fixOf(fix), topic });
export const warning: Maker = (id, topic, message, fix) => ({ id, level: "warning", message, ...fixOf(fix), topic });

export function sound(id: string, message: string): Finding {
  return { id, level: "ok", message, fix: "" };
}
