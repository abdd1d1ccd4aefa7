import * as z from 'zod';
import { priceSchema } from './cost';
import { Failure } from './failure';
import { EFFORTS, MAX_PARALLEL } from './limits';

const name = z.string().trim().min(1);
const names = z.array(z.string());

const settingSchemas = {
  model: name,
  effort: z.enum(['default', ...EFFORTS]),
  'limits.steps': z.int().positive(),
  'limits.usd': z.number().positive(),
  'limits.tokens': z.int().positive(),
  prices: z.record(z.string(), priceSchema.strict()),
  secretFiles: names,
  maxFetches: z.int().nonnegative(),
  'chat.maxSearches': z.int().nonnegative(),
  'resources.model': name,
  'resources.maxSearches': z.int().positive(),
  'resources.allowedDomains': names,
  'resources.blockedDomains': names,
  'resources.automatic': z.enum(['off', 'find', 'findAndPost']),
  'resources.dailyBudget': z.number().nonnegative(),
  'plan.issueCount': z.int().nonnegative(),
  'runs.issueBudget': z.number().positive(),
  'runs.budget': z.number().positive(),
  'runs.dailyBudget': z.number().positive(),
  'runs.parallel': z.int().positive().max(MAX_PARALLEL),
  'commands.allowedHosts': names,
  'commands.askFirst': z.boolean(),
  'browser.path': z.string(),
  // Each server is checked on its own, so that one bad entry does not stop the others.
  mcpServers: z.record(z.string(), z.unknown()),
  'anthropic.baseUrl': z.string(),
  'linear.apiUrl': z.string(),
  'anthropic.workspaceId': z.string().trim(),
  'network.proxy': z
    .string()
    .trim()
    .refine((it) => !it.includes('@'), 'A password does not belong in settings. Give that address in HTTPS_PROXY.'),
  'network.noProxy': names,
  'network.certificates': z.string().trim(),
};

export type Settings = { [Key in keyof typeof settingSchemas]: z.infer<(typeof settingSchemas)[Key]> };

export const SETTING_KEYS = Object.keys(settingSchemas) as (keyof Settings)[];

export type Setting = <Key extends keyof Settings>(key: Key) => Settings[Key];

/** Reads `values` before the settings. An undefined value replaces nothing. */
export function overriding(setting: Setting, values: Partial<Settings>): Setting {
  return (key) => values[key] ?? setting(key);
}

/** Validates a setting. A bad value is an error and not a silent default, since several are caps and guards. */
export function checkSetting<Key extends keyof Settings>(key: Key, value: unknown): Settings[Key] {
  const parsed = settingSchemas[key].safeParse(value);
  if (parsed.success) return parsed.data as Settings[Key];
  throw new Failure('refused', `The setting throughline.${key} is not valid. ${z.prettifyError(parsed.error)}`);
}
