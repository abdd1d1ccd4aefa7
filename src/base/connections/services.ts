import type { Service } from '../failure';

export const SERVICES = {
  anthropic: {
    name: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    url: 'https://api.anthropic.com',
    keysPage: 'https://platform.claude.com/settings/keys',
  },
  linear: {
    name: 'Linear',
    keyVariable: 'LINEAR_API_KEY',
    urlVariable: 'LINEAR_API_URL',
    url: 'https://api.linear.app/graphql',
    keysPage: 'https://linear.app/settings/account/security',
  },
} as const satisfies Record<Service, unknown>;

export const GATEWAY_VARIABLES = {
  token: 'ANTHROPIC_AUTH_TOKEN',
  headers: 'ANTHROPIC_CUSTOM_HEADERS',
  workspaceId: 'ANTHROPIC_WORKSPACE_ID',
} as const;

export const WORKSPACES_PAGE = 'https://platform.claude.com/settings/workspaces';
