import { type Git, records } from '../base/git';

/** Where a remote is, with no login in it. */
export interface Address {
  isHttp: boolean;
  /** The site's origin. For ssh, that is taken to be https on the same host. */
  site: string;
  /** Such as `owner/name`. */
  path: string;
}

export interface Remote {
  name: string;
  /** Where git fetches and pushes, after `insteadOf`. Undefined for a folder. */
  fetchesFrom: Address | undefined;
  pushesTo: Address | undefined;
  /** As the configuration has it, which still names the forge when `insteadOf` leads to a mirror. */
  written: Address | undefined;
}

/** Reads an https, ssh, git or scp-like address. */
export function parseAddress(text: string): Address | undefined {
  const spelled = text.includes('://') ? text : text.replace(/^((?:[^@/]+@)?[^:/\\]{2,}):\/?/, 'ssh://$1/');
  if (!/^(https?|git|(git\+)?ssh):\/\//i.test(spelled) || !URL.canParse(spelled)) return undefined;
  const url = new URL(spelled);
  const isHttp = url.protocol.startsWith('http');
  const path = url.pathname.replace(/^\/+|(\.git)?\/*$/g, '');
  return { isHttp, site: isHttp ? url.origin : `https://${url.hostname.toLowerCase()}`, path };
}

/** The remotes, starting with the one that new branches are pushed to. */
export async function remotesOf(git: Git): Promise<Remote[]> {
  const [listed, configured] = await Promise.all([
    git(['remote', '--verbose']),
    git.attempt(['config', '-z', '--get-regexp', String.raw`^remote\.(pushdefault|.+\.url)$`]),
  ]);
  const settings = new Map(records(configured.bytes.toString()).map((it) => it.split('\n') as [string, string]));
  const rows = [...listed.matchAll(/^(\S+)\t(.+) \((fetch|push)\)/gm)];
  const addressOf = (name: string, use: string): Address | undefined =>
    parseAddress(rows.find((row) => row[1] === name && row[3] === use)?.[2] ?? '');
  const names = rows.map(([, name = '']) => name);
  const preferred = [settings.get('remote.pushdefault') ?? '', 'origin'].filter((name) => names.includes(name));
  return [...new Set([...preferred, ...names])].map((name) => ({
    name,
    fetchesFrom: addressOf(name, 'fetch'),
    pushesTo: addressOf(name, 'push'),
    written: parseAddress(settings.get(`remote.${name}.url`) ?? ''),
  }));
}
