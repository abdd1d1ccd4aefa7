/** Lines with their endings, split where the editor splits them. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n/g) ?? [];
}

/** The model reads and writes only LF, and lines are compared the same way. */
export function withLf(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

export function endingOf(line: string | undefined): string {
  if (line?.endsWith('\n')) return line.endsWith('\r\n') ? '\r\n' : '\n';
  return line?.endsWith('\r') ? '\r' : '';
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}
