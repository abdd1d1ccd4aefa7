import * as z from 'zod';
import { Failure } from '../base/failure';
import { oneLine } from '../base/text';

const FRONT_MATTER = /^\s*---[ \t]*\n([^]*?)^---[ \t]*(?:\n|$(?![^]))/my;
const UNQUOTED = /^( *- +|[\w-]+:[ \t]+)(?![|>#]|(["']).*\2\s*$|\[\s*["'])(\S.*)$/gm;

const words = z.string().transform(oneLine).catch('');
const flag = words.transform((text) => (text ? /^(true|yes|on)\b/i.test(text) : undefined));
/** A list, or one text with commas. A comma in braces belongs to its glob. */
const globs = z
  .union([
    z.array(z.string()),
    z.string().transform((text) => text.replace(/^\[([^[\]]*)\]$/, '$1').split(/,(?![^{]*\})/)),
  ])
  .transform((all) => all.map((glob) => glob.trim().replace(/^["']|["']$/g, '')).filter(Boolean))
  .catch([]);

const fieldsSchema = z.object({
  description: words,
  alwaysApply: flag,
  globs,
  applyTo: globs,
  paths: globs,
  'disable-model-invocation': flag,
  'user-invocable': flag,
});

export type Fields = z.infer<typeof fieldsSchema>;

/** Splits off the settings at the top of a rule or a skill. `text` has LF endings. */
export async function splitFrontMatter(name: string, text: string): Promise<{ fields: Fields; body: string }> {
  const [whole = '', source = ''] = new RegExp(FRONT_MATTER).exec(text) ?? [];
  const values = source.trim() ? await parse(name, source.replaceAll('\u00a0', ' ')) : {};
  // Without names and values, the dashes were just lines across the page.
  const isSettings = typeof values === 'object' && values !== null && !Array.isArray(values);
  return {
    fields: fieldsSchema.parse(isSettings ? values : {}),
    body: text.slice(isSettings ? whole.length : 0).trim(),
  };
}

/** Cursor writes `globs: *.ts`, and people write a colon in a description. Neither is YAML until it is quoted. */
async function parse(name: string, source: string): Promise<unknown> {
  const { parseYaml } = await import('./yaml');
  const quoted = source.replace(UNQUOTED, (_, start: string, __, value: string) =>
    start.includes(':') ? `${start}>-\n ${value}` : start + JSON.stringify(value.trim()),
  );
  for (const candidate of [source, quoted]) {
    try {
      return parseYaml(candidate, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' }) as unknown;
    } catch {
      // Reported below, once both have failed.
    }
  }
  throw new Failure('refused', `${name} has front matter that is not valid YAML.`);
}
