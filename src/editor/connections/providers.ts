import * as vscode from 'vscode';
import * as z from 'zod';

const manifestSchema = z.object({ contributes: z.object({ authentication: z.array(z.object({ id: z.string() })) }) });

/** Asking for a session of a provider that no extension has would wait, then fail. */
export function hasAuthenticationProvider(provider: string): boolean {
  return vscode.extensions.all.some(({ packageJSON }) =>
    manifestSchema.safeParse(packageJSON).data?.contributes.authentication.some(({ id }) => id === provider),
  );
}
