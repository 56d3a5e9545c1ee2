/** Makes any text one MI parameter: it can never end the parameter or the line. */
export function quote(text: string): string {
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    // oxlint-disable-next-line no-control-regex -- control characters are what must be escaped
    .replace(/[\x00-\x1f\x7f]/g, (control) => `\\${control.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `"${escaped}"`;
}
