export const TOOLS = ['plain', 'limited', 'paced', 'priced', 'held', 'first', 'second'];

/** The one limit fills once and must then hold for good. The other frees its slots all the time. */
export const RATE_LIMITS = {
  limited: { calls: 6, per_seconds: 3600, per: 'session' },
  paced: { calls: 10, per_seconds: 2, per: 'workspace' },
};

/** `priced` costs a cent. */
export const CAP_CENTS = 6;

export function configFor(toolServerUrl) {
  const limited = Object.entries(RATE_LIMITS).map(([tool, rate_limit]) => ({
    tool_pattern: `t.${tool}`,
    rate_limit,
  }));
  const sequence = {
    steps: [{ match: 't.first' }, { match: 't.second' }],
    actions: [{ type: 'revoke_session' }],
  };
  const rules = [
    { tool_name_glob: 't.priced', verdict: 'cap_cost', cap_cost_cents: CAP_CENTS },
    { tool_name_glob: 't.held', verdict: 'pending_approval' },
  ];
  return {
    connectors: { t: { url: toolServerUrl, tools: { priced: { cost_cents: 1 } } } },
    // One context for each endpoint. Decisions under a sequence take another way into the stream than the rest.
    contexts: ['signed', 'mcp'].map((name) => ({
      name,
      policy: name,
      capabilities: [...limited, { tool_pattern: 't.*' }],
    })),
    policies: [
      { name: 'signed', rules: [...rules, { verdict: 'audit', sequence }] },
      { name: 'mcp', rules },
    ],
  };
}
