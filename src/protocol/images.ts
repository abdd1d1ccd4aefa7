/** Names an image that both sides hold as a data URI, so that an intent need not carry it. */
export async function imageId(source: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(source));
  return new Uint32Array(digest).join('-');
}
