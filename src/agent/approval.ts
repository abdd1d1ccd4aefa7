export interface ApprovalField {
  name: string;
  label: string;
  value: string;
  /** `fixed` and `code` are shown but cannot be edited. */
  control: 'fixed' | 'code' | 'line' | 'text' | 'select';
  options?: string[];
}

/** Exactly what a tool is about to do, for the user to confirm. */
export interface ApprovalRequest {
  kind: 'linear' | 'github' | 'command' | 'origin' | 'mcp';
  title: string;
  fields: ApprovalField[];
  /** The ways to say yes. The first is the default. */
  choices: { id: string; label: string }[];
  caution?: string;
  /** Check Setup can say more about the caution. */
  isSetupFault?: boolean;
}

/** `values` holds every field as the user left it. */
export interface Consent {
  choice: string;
  values: Record<string, string>;
}

export type Verdict = ({ approved: true } & Consent) | { approved: false; note?: string };

export function declined(reason: string): Verdict {
  return { approved: false, note: reason.trim() ? `The user says: ${reason.trim()}` : undefined };
}

export interface Approver {
  /** Rejects when the signal aborts. */
  decide(request: ApprovalRequest, signal: AbortSignal): Promise<Verdict>;
}

/** For runs with nobody to ask. */
export const refuseAll: Approver = {
  decide: () => Promise.resolve({ approved: false, note: 'Nobody is here to approve this.' }),
};
