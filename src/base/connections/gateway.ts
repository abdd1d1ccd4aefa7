import { Failure, type Service } from '../failure';
import { isCredentialName, secretValuesIn } from '../redaction/values';
import { cleanKey, type Endpoint, isWellFormedKey } from './endpoint';
import { GATEWAY_VARIABLES, SERVICES } from './services';

// What a request to Anthropic carries besides its key: a gateway's token and headers, and the workspace id.

/** Gives a variable's value, if it has one. */
export type Variables = (name: string) => string | undefined;

const HEADER_LINE = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([\x20-\x7e]*?)\s*$/;
const KEY_HEADERS = ['authorization', 'x-api-key'];
const WORKSPACE_HEADER = 'anthropic-workspace-id';

/** The name in lower case, and the value. Undefined for anything but `Name: Value`. */
export function parseHeader(line: string): [name: string, value: string] | undefined {
  const [, name, value = ''] = HEADER_LINE.exec(line) ?? [];
  return name ? [name.toLowerCase(), value] : undefined;
}

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());

/** One `Name: Value` to a line. Any other line is left out. */
export function headersIn(text = ''): Record<string, string> {
  return Object.fromEntries(
    linesOf(text)
      .map(parseHeader)
      .filter((header) => header !== undefined),
  );
}

/** The values to redact. Hiding a team's name or a beta flag would blank it all over the code. */
export function secretsInHeaders(text = ''): string[] {
  return linesOf(text).flatMap((line) => {
    const [name, given] = parseHeader(line) ?? ['', line.slice(line.indexOf(':') + 1).trim()];
    const value = given.replace(/^(Bearer|Basic|token) +/i, '');
    const isNamedSo = isCredentialName(name) && value.length >= 6;
    const looksSo = value.length >= 8 && /\d/.test(value) && secretValuesIn(`secret=${value}`).length > 0;
    return !name.startsWith('anthropic-') && (isNamedSo || looksSo)
      ? [value]
      : secretValuesIn(value).map((it) => it.value);
  });
}

/**
 * The key in the environment, and the variable that holds it. Where there are both, a gateway gets the token and
 * Anthropic the key, so that neither sees the other's. With neither, one among the custom headers will do.
 */
export function keyIn(
  variables: Variables,
  service: Service,
  url: string | undefined,
): { key: string; variable: string } {
  const { keyVariable } = SERVICES[service];
  const from = (variable: string, value = variables(variable)): ReturnType<typeof keyIn> => ({
    key: cleanKey(value ?? ''),
    variable,
  });
  if (service !== 'anthropic') return from(keyVariable);
  const { token, headers } = GATEWAY_VARIABLES;
  const isGateway = url !== undefined && URL.canParse(url) && new URL(url).origin !== SERVICES.anthropic.url;
  const custom = headersIn(variables(headers));
  const candidates = [
    ...(isGateway ? [token, keyVariable] : [keyVariable, token]).map((name) => from(name)),
    ...KEY_HEADERS.filter((name) => !/^Basic /i.test(custom[name] ?? '')).map((name) =>
      from(headers, custom[name] ?? ''),
    ),
  ];
  return candidates.find(({ key }) => key) ?? from(keyVariable);
}

/** The environment's custom headers, then the `stored` ones, then the workspace id. */
export function anthropicHeaders(variables: Variables, workspaceId = '', stored = ''): Endpoint['headers'] {
  const { headers: name } = GATEWAY_VARIABLES;
  const given = variables(name) ?? '';
  const bad = linesOf(given).findIndex((line) => !parseHeader(line));
  // The line is not quoted, since it may hold a secret.
  if (bad >= 0) {
    const message = `Line ${bad + 1} of ${name} is not a header. Write one "Name: Value" to a line, with no accents.`;
    throw new Failure('not_connected', message);
  }
  const id = workspaceId.trim();
  if (id && !isWellFormedKey(id)) {
    const message = 'The Anthropic workspace id has a space or another character that no id has.';
    throw new Failure('unauthorized', message, { service: 'anthropic', fix: 'workspace' });
  }
  return { ...headersIn(given), ...headersIn(stored), ...(id && { [WORKSPACE_HEADER]: id }) };
}
