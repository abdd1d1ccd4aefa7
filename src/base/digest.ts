export async function sha256(data: string | Uint8Array): Promise<string> {
  return Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(data))).toString('hex');
}
