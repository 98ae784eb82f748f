cases:
  - name: a hold decides in its turn, and a denied destination is stricter
    policy:
      default_verdict: deny
      rules:
        - { tool_name_glob: mail.send, verdict: pending_approval }
        - { stage: egress, egress: { deny: [bad.example] }, verdict: deny }
        - { stage: egress, verdict: sanitize, sanitize: { presets: [email] } }
    calls:
      - { tool: mail.send, is: pending_approval, has: { rule: 1, stage: mcp } }
      - { tool: mail.send, args: { host: bad.example }, is: 2100, has: { rule: 2 } }
      - tool: mail.send
        args: { host: a.example, to: mira@example.org }
        is: pending_approval
        has: { args: { to: '[redacted:email]' } }
      - { tool: mail.send, stage: inbound, is: allow }
      - { tool: mail.send, stage: response, governed: true, is: allow }
      - { tool: mail.send, stage: response, is: deny, has: { rule: 1 } }

  - name: the lowest matching cap counts, whatever its priority, and lets nothing in
    policy:
      default_verdict: deny
      rules:
        - { priority: 1, verdict: cap_cost, cap_cost_cents: 100 }
        - { priority: 2, tool_name_glob: 'crm.*', verdict: allow }
        - { priority: 3, tool_name_glob: crm.export, verdict: cap_cost, cap_cost_cents: 0.3 }
    calls:
      - { tool: crm.read, is: allow, has: { rule: 2, cap: { microcents: 100000000, enforced: true } } }
      - { tool: crm.export, is: allow, has: { rule: 2, cap: { microcents: 300000, rule: { id: 3 } } } }
      - { tool: other, is: 2100, has: { rule: null } }
      - { tool: other, stage: inbound, is: deny }
      - { tool: crm.export, stage: mcp, spend_cents: 0.3, is: allow }
      - { tool: crm.export, stage: mcp, spend_cents: 0.31, is: deny, has: { rule: 3 } }
      - { tool: crm.export, stage: response, spend_cents: 500, is: allow }
      - { tool: crm.export, stage: egress, destination: a.example, spend_cents: 500, is: allow }

  - name: in shadow mode nothing is held or capped
    policy:
      shadow_mode: true
      rules: [{ tool_name_glob: send, verdict: pending_approval }, { verdict: cap_cost, cap_cost_cents: 0 }]
    tool: any.tool
    calls:
      - tool: send
        is: audit
        has: { reason: '[shadow] would pending_approval: rule 1 matched', cap: { enforced: false } }
      - stage: mcp
        spend_cents: 1
        is: audit
        has: { reason: '[shadow] would cap_cost: the cost cap of rule 2 would be passed' }

  - name: a call counts against the limits of its capability and of its context
    context:
      rate_limit: { calls: 100, per_seconds: 60, per: workspace }
      capabilities:
        [{ tool_pattern: 'crm.*', rate_limit: { calls: 5, per_seconds: 1 } }, { tool_pattern: '*' }]
    calls:
      - { tool: crm.read, is: allow, has: { rate_limits: [{ calls: 5, per: session }, { calls: 100 }] } }
      - { tool: fs.read, is: allow, has: { rate_limits: [{ calls: 100, per: workspace }] } }
