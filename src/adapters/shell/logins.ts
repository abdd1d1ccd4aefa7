import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SecretValue } from '../../core/secrets/redaction';
import { secretValuesIn } from '../../core/secrets/values';
import type { Env } from './environment';
import { repositoryOf } from './git';
import { readText } from './read-text';
import { linesOf, registrySettings } from './registries';

const LOGIN_LINE = /^[^=[]*(token|passw|secret|auth|extraheader)\w*["']?\s*[=:]|https?:\/\/[^\s/]*@/i;

/**
 * Git and package managers cannot work without their settings, so those stay readable. The logins in them, which
 * `git remote -v` or `pip config list` would print, are redacted instead.
 */
export function savedLogins(env: Env, roots: readonly string[]): SecretValue[] {
  const home = env.HOME ?? homedir();
  const files = [
    ...registrySettings(home, env),
    join(env.GRADLE_USER_HOME ?? join(home, '.gradle'), 'gradle.properties'),
    join(home, '.gitconfig'),
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git/config'),
    ...roots.flatMap((root) => repositoryOf(root) ?? []).map(({ commonDir }) => join(commonDir, 'config')),
  ];
  const lines = files.flatMap((file) => linesOf(readText(file).replace(/<(\w+)>([^<\n]*)<\/\1>/g, '\n$1=$2\n')));
  return secretValuesIn(lines.filter((line) => LOGIN_LINE.test(line)).join('\n'));
}
