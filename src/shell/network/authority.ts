import { createMitmCA, disposeMitmCA, generateCa } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js';
import { secureContextFor } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SecureContext } from 'node:tls';
import which from 'which';
import { SYSTEM_LISTS } from '../../base/connections/certificates';
import { TRUST_VARIABLES } from '../../base/connections/network';
import type { Env } from '../environment';

// Each of these replaces a tool's own list of authorities, or adds to it.
const VARIABLES = [...TRUST_VARIABLES, 'npm_config_cafile'];

/** A certificate authority that lasts for one session, so that a login can be put into a request to an https registry. */
export interface Authority {
  contextFor(host: string): SecureContext;
  /** The certificates that the user's tools trust, for checking the registry itself. */
  trusted: string;
  /** Makes commands trust it too. */
  env: Env;
  /** Java reads none of those variables. */
  javaEnv(): Env;
}

/** Makes the certificate authority that commands trust, in `folder`, which they can read. Its key is never written. */
export async function createAuthority(folder: string, env: Env, usersCertificates: string[]): Promise<Authority> {
  const { certPem, keyPem } = generateCa({ cn: 'Throughline sandbox' });
  const extraCaCertPaths = [...SYSTEM_LISTS, ...usersCertificates, ...VARIABLES.flatMap((it) => env[it] ?? [])];
  const authority = createMitmCA({
    caCertPem: certPem,
    caKeyPem: keyPem,
    extraCaCertPaths: [...new Set(extraCaCertPaths)],
  });
  const trusted = readFileSync(authority.trustBundlePath, 'utf8');
  await disposeMitmCA(authority);
  const bundle = join(folder, 'authorities.pem');
  writeFileSync(bundle, trusted);
  let java: Env | undefined;

  function trustInJava(): Env {
    const keytool = env.JAVA_HOME ? join(env.JAVA_HOME, 'bin/keytool') : which.sync('keytool', { nothrow: true });
    if (!keytool) return {};
    const store = join(folder, 'authorities.jks');
    copyFileSync(join(realpathSync.native(keytool), '../../lib/security/cacerts'), store);
    chmodSync(store, 0o600);
    const options = ['-importcert', '-noprompt', '-alias', 'throughline', '-keystore', store, '-storepass', 'changeit'];
    execFileSync(keytool, options, { input: certPem, stdio: 'pipe' });
    const flags = `-Djavax.net.ssl.trustStore=${store} -Djavax.net.ssl.trustStorePassword=changeit`;
    return { JAVA_TOOL_OPTIONS: `${env.JAVA_TOOL_OPTIONS ?? ''} ${flags}`.trim() };
  }

  return {
    trusted,
    contextFor: (host) => secureContextFor(authority, host),
    env: Object.fromEntries(VARIABLES.map((name) => [name, bundle])),
    javaEnv: () => (java ??= trustInJava()),
  };
}
