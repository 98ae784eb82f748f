import type { Source } from '../source.ts';
import { connectSchema } from './connect.ts';
import { approvalsSchema } from './approvals.ts';
import { accessTokensSchema } from './access-tokens.ts';
import { attestationSchema } from './attestation.ts';
import { auditSchema } from './audit.ts';
import { connectorsSchema } from './connectors.ts';
import { contextsSchema } from './contexts.ts';
import { judgesSchema } from './judges.ts';
import { limitsSchema } from './limits.ts';
import { localToolsSchema } from './local-tools.ts';
import { mcpSchema } from './mcp.ts';
import { middlewareSchema } from './middleware.ts';
import { oidcSchema } from './oidc.ts';
import { policiesSchema } from './policies.ts';
import { providersSchema } from './providers.ts';
import { skillsSchema } from './skills.ts';
import { tokensSchema } from './tokens.ts';
import { webhooksSchema } from './webhooks.ts';

/** Every section of the file. Each schema gives its default when the section is absent. */
export function sectionSchemas(source?: Source, limits = limitsSchema.parse(undefined)) {
  return {
    connectors: connectorsSchema(source),
    local_tools: localToolsSchema,
    providers: providersSchema,
    judges: judgesSchema,
    middleware: middlewareSchema(source?.folder),
    skills: skillsSchema,
    webhooks: webhooksSchema,
    contexts: contextsSchema,
    policies: policiesSchema(limits),
    connect: connectSchema,
    oidc: oidcSchema(source?.folder),
    approvals: approvalsSchema,
    mcp: mcpSchema,
    tokens: tokensSchema,
    attestation: attestationSchema(source?.folder),
    oauth: accessTokensSchema(source?.folder),
    audit: auditSchema,
    limits: limitsSchema,
  };
}
