// The editor reads markup in much that it shows, and ours quotes file names, issues, commands and services.

/** Notifications and prompts turn [text](command:…) into a link. */
export function plainText(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Quick picks and the status bar draw $(name) as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
