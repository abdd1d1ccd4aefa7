import { createRedactor, type SecretValue } from '../../base/redaction/redaction';
import { holdsNoSecret, holdsOnlyCertificates, secretValuesIn } from '../../base/redaction/values';
import { createQueue, untilAborted } from '../../base/waiting';
import type { Place, Workspace } from '../workspace';
import { isEnvFile, secretGlobTest, secretNameTest } from './names';

/** Which files to withhold and which values to hide. */
export interface Secrets {
  /** Reads the workspace's secret files again. Call it before text is about to leave, when they may have changed. */
  refresh(signal?: AbortSignal): Promise<void>;
  withholds(place: Pick<Place, 'file' | 'name'> & { givenName?: string }): boolean;
  values(): SecretValue[];
  /** Adds values that were found elsewhere, such as in a file that a command has written. */
  learn(values: readonly SecretValue[]): void;
  redact: (text: string) => string;
}

interface SecretSources {
  workspace: Workspace;
  extraGlobs: () => string[];
  ownKeys: () => string[];
}

export function createSecrets({ workspace, extraGlobs, ownKeys }: SecretSources): Secrets {
  let nameTest: ((name: string) => boolean) | undefined;
  const isSecretName = (name: string): boolean => (nameTest ??= secretNameTest(extraGlobs()))(name);
  let files = new Set<string>();
  /** By path and by name: those with a secret's name that have proved to hold none. */
  let harmless = new Set<string>();
  let nextScan: Promise<void> | undefined;
  const inTurn = createQueue();
  // A value stays known after it leaves its file, since a rotated key often lives on in logs.
  const known = new Map<string, SecretValue>();
  let redactor = { size: 0, redact: createRedactor([]) };

  function values(): SecretValue[] {
    for (const value of ownKeys()) known.set(value, { name: 'api_key', value });
    return [...known.values()];
  }

  function learn(found: readonly SecretValue[]): void {
    for (const it of found) if (!known.has(it.value)) known.set(it.value, it);
  }

  /** What the team has committed is judged by what it holds. Of the rest, only certificates are sure to be public. */
  const isHarmless = async (file: string, text: string): Promise<boolean> =>
    holdsOnlyCertificates(text) ||
    (holdsNoSecret(text, !isEnvFile(workspace.nameOf(file))) && (await workspace.isTracked(file)));

  async function scan(): Promise<void> {
    nextScan = undefined;
    nameTest = secretNameTest(extraGlobs());
    const { signal } = new AbortController();
    const listed = await workspace.list(undefined, signal, 'all');
    const [found, cleared] = [new Set<string>(), new Set<string>()];
    const isNamedByUser = secretGlobTest(extraGlobs());
    for (const file of listed.filter((candidate) => isSecretName(workspace.nameOf(candidate)))) {
      const secret = await workspace.readSecret(file);
      if (!secret) continue;
      const name = workspace.nameOf(file);
      if (!isNamedByUser(name) && (await isHarmless(file, secret.text))) {
        cleared.add(secret.file).add(name);
        continue;
      }
      found.add(secret.file);
      learn(secretValuesIn(secret.text));
    }
    [files, harmless] = [found, cleared];
  }

  return {
    // Callers share a scan that has not started. One that has may already have passed the file that just changed.
    refresh: (signal = new AbortController().signal) => untilAborted((nextScan ??= inTurn(scan)), signal),
    withholds: ({ file, name, givenName = name }) =>
      files.has(file) || (!harmless.has(file || name) && [name, givenName].some(isSecretName)),
    values,
    learn,
    redact(text) {
      const all = values();
      if (all.length !== redactor.size) redactor = { size: all.length, redact: createRedactor(all) };
      return redactor.redact(text);
    },
  };
}

/** For text that leaves at any time, such as a write to Linear. */
export function freshRedactor(secrets: Secrets): (text: string) => Promise<string> {
  return async (text) => {
    await secrets.refresh();
    return secrets.redact(text);
  };
}
