/** The button for each thing that a failure can ask the user to set. */
export const FIX_LABELS = {
  workspace: 'Set workspace id',
  proxy: 'Proxy settings',
  certificate: 'Certificate settings',
} as const;
