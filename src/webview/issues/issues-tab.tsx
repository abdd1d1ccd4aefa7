export function IssuesTab(): null {
  return null;
}
