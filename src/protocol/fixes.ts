/** The button for each thing that a failure can ask the user to set. */
export const FIX_LABELS = {
  workspace: 'Set workspace id',
  proxy: 'Proxy settings',
  certificate: 'Certificate settings',
} as const;

// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- It imports only a type, so a browser can run it.
export { CANNOT_START, isSetupFault } from '../base/setup-faults';
