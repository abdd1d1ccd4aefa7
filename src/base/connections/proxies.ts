/** As the usual variables hold them. Each is empty where there is none. */
export interface Proxies {
  https: string;
  http: string;
  noProxy: string;
}

export const withScheme = (proxy: string): string => (!proxy || proxy.includes('://') ? proxy : `http://${proxy}`);
