import * as z from 'zod';
import type { Status } from '../doctor/check';

export interface SetupLine {
  id: string;
  title: string;
  /** Undefined while it is being tried. */
  result?: { status: Status; label: string; message: string };
  /** The label of the button that mends it. */
  fix?: string;
}

export interface SetupState {
  /** Check Setup takes the place of the tabs until one of them is shown. */
  isSetupShown: boolean | undefined;
  /** It has a summary once every line is known. */
  setup: { lines: SetupLine[]; summary?: string } | undefined;
}

export const setupIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('fixSetup'), id: z.string() }),
  z.object({ type: z.literal('copySetupReport') }),
]);
export type SetupIntent = z.infer<typeof setupIntentSchema>;
