import { Controller, Get, Injectable, UseInterceptors } from '@nestjs/common';
import { Problem } from '#runtime';
import { ProblemInterceptor } from '#runtime/http';
import { GatewaySettings } from '../settings.ts';

const METADATA = '/.well-known/oauth-protected-resource';

/** Tells an OAuth client where to get a token for this gateway (RFC 9728). */
@Injectable()
export class ProtectedResource {
  constructor(private readonly settings: GatewaySettings) {}

  /** The `WWW-Authenticate` value of a 401 from the MCP endpoint. */
  get challenge(): string {
    const { oauth } = this.settings.current;
    return oauth ? `Bearer resource_metadata="${oauth.url}${METADATA}/mcp"` : 'Bearer';
  }

  metadata(path: '' | '/mcp') {
    const { oauth } = this.settings.current;
    if (!oauth) return new Problem('not_found', 'This gateway trusts no OAuth issuer.');
    const scopes = new Set(
      oauth.issuers.flatMap(
        ({ contexts, scopes_supported }) => scopes_supported ?? contexts.flatMap(({ scope }) => scope ?? []),
      ),
    );
    return {
      resource: oauth.url + path,
      resource_name: 'Callward',
      authorization_servers: [...new Set(oauth.issuers.map(({ issuer }) => issuer))],
      scopes_supported: scopes.size > 0 ? [...scopes] : undefined,
      bearer_methods_supported: ['header'],
    };
  }
}

@Controller(METADATA)
@UseInterceptors(ProblemInterceptor)
export class ProtectedResourceController {
  constructor(private readonly resource: ProtectedResource) {}

  @Get()
  ofGateway() {
    return this.resource.metadata('');
  }

  /** One token serves every connector: the context says which it may call. */
  @Get(['mcp', 'mcp/:connector'])
  ofMcpEndpoint() {
    return this.resource.metadata('/mcp');
  }
}
