export function ChatTab(): null {
  return null;
}
