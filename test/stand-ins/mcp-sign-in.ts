import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthMetadataRouter,
  createOAuthMetadata,
  mcpAuthRouter,
} from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { randomUUID } from 'node:crypto';
import { serve } from './http';

/** The SDK's example, which agrees to every sign-in, with refresh tokens that work once. */
class Accounts extends DemoInMemoryAuthProvider {
  access = new Set<string>();
  refresh = new Set<string>();

  private issue() {
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    this.access.add(access_token);
    this.refresh.add(refresh_token);
    return { access_token, refresh_token, token_type: 'bearer' };
  }

  async exchangeAuthorizationCode(client, code) {
    await super.exchangeAuthorizationCode(client, code);
    return this.issue();
  }

  async exchangeRefreshToken(_client, token) {
    if (!this.refresh.delete(token)) throw new InvalidGrantError('Unknown refresh token');
    return this.issue();
  }

  async verifyAccessToken(token) {
    if (!this.access.has(token)) throw new InvalidTokenError('Unknown token');
    return { token, clientId: 'any', scopes: [], expiresAt: Date.now() };
  }
}

/** An MCP server that wants a sign-in, and on another port the SDK's own authorization server. */
export async function startProtectedMcp() {
  const accounts = new Accounts();
  const [issuerApp, app] = [createMcpExpressApp(), createMcpExpressApp()];
  const issuerHeaders: object[] = [];
  const issuer = await serve(async (request, response) => {
    issuerHeaders.push(request.headers);
    issuerApp(request, response);
  });
  const resource = await serve(async (request, response) => app(request, response));
  const options = { provider: accounts, issuerUrl: new URL(issuer.url), scopesSupported: ['read', 'a+b&c'] };
  const resourceServerUrl = new URL(resource.url);
  issuerApp.use(mcpAuthRouter(options));
  app.use(mcpAuthMetadataRouter({ ...options, oauthMetadata: createOAuthMetadata(options), resourceServerUrl }));
  app.use(
    requireBearerAuth({
      verifier: accounts,
      resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceServerUrl),
    }),
  );

  async function connect(transport) {
    const server = new McpServer({ name: 'wiki', version: '1' });
    server.registerTool('whoami', {}, ({ authInfo }) => ({
      content: [{ type: 'text', text: `You are ${authInfo.token}` }],
    }));
    server.registerTool('large', {}, () => ({ content: [{ type: 'text', text: 'page '.repeat(800_000) }] }));
    await server.connect(transport);
    return transport;
  }
  let stream: SSEServerTransport;
  app.post('/mcp', async (request, response) => {
    const transport = await connect(new StreamableHTTPServerTransport({ sessionIdGenerator: undefined }));
    await transport.handleRequest(request, response, request.body);
  });
  app.get('/mcp', (_request, response) => response.sendStatus(405));
  app.get('/sse', (_request, response) => connect((stream = new SSEServerTransport('/messages', response))));
  app.post('/messages', (request, response) => stream.handlePostMessage(request, response, request.body));

  return { url: resource.url, accounts, issuerHeaders, close: () => Promise.all([issuer.close(), resource.close()]) };
}
