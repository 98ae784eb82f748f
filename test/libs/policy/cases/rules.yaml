cases:
  - name: rules run by priority, then as listed, and the first match decides
    policy:
      default_verdict: deny
      rules:
        - { priority: 20, tool_name_glob: 'fs.*', verdict: deny }
        - { priority: 10, tool_name_glob: fs.read, verdict: allow }
        - { priority: 10, tool_name_glob: '*.read', verdict: audit }
        - { priority: -1, tool_name_glob: '*.read', skill_name_glob: 'community.*', verdict: deny }
    calls:
      - { tool: fs.read, is: allow, has: { rule: 2, stage: mcp } }
      - { tool: db.read, is: audit, has: { rule: 3 } }
      - { tool: fs.write, is: 2100, has: { rule: 1 } }
      - { tool: fs.read, skill: community.web, is: 2100, has: { rule: 4 } }
      - { tool: fs.read, skill: builtin.files, is: allow }
      - { tool: other, is: 2100, has: { rule: null, reason: no rule matched } }

  - name: a flag is noted and never lets a call in
    policy:
      default_verdict: deny
      rules: [{ verdict: flag }, { tool_name_glob: read, verdict: allow }, { verdict: flag }]
    calls:
      - { tool: read, is: allow, has: { flags: [1] } }
      - { tool: write, is: 2100, has: { flags: [1, 3] } }

  - name: a sanitizer cleans the call
    policy: { rules: [{ verdict: sanitize, sanitize: { presets: [email], custom: ['T-\d+'] } }] }
    tool: any.tool
    calls:
      - args: { to: [mira@example.org], note: see T-12 }
        is: sanitize
        has: { args: { to: ['[redacted:email]'], note: 'see [redacted:custom]' } }
      - { stage: response, args: { a: T-1 }, is: sanitize, has: { args: { a: '[redacted:custom]' } } }
      - { stage: inbound, is: deny, has: { rule: 1 } }

  - name: cleaned arguments pass the context again
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work] }
    policy: { rules: [{ verdict: sanitize, sanitize: { custom: ['k/a', 'b$'] } }] }
    tool: any.tool
    calls:
      - { args: { path: /work/a }, is: 2002 }
      - { args: { path: /work/b }, is: sanitize }

  - name: cleaned arguments pass the egress rules again
    policy:
      rules:
        - { verdict: sanitize, sanitize: { custom: [internal] } }
        - { stage: egress, verdict: deny, egress: { deny: [other.example] } }
    tool: any.tool
    calls:
      - { args: { url: 'https://internal.example' }, is: 2100, has: { stage: egress } }
      - { args: { url: 'https://a.example/internal' }, is: sanitize }

  - name: shadow mode changes nothing and says what it would do
    policy:
      shadow_mode: true
      default_verdict: deny
      rules:
        - { tool_name_glob: mail, verdict: sanitize, sanitize: { presets: [email] } }
        - { tool_name_glob: read, verdict: allow }
        - { stage: egress, verdict: deny, egress: { deny: [other.example] } }
        - { stage: result, verdict: deny }
    tool: any.tool
    calls:
      - tool: mail
        args: { to: mira@example.org }
        is: audit
        has: { reason: '[shadow] would sanitize: rule 1 matched', args: { to: mira@example.org } }
      - { tool: write, is: audit, has: { reason: '[shadow] would deny: no rule matched' } }
      - { tool: read, args: { host: other.example }, is: audit, has: { rule: 3 } }
      - { tool: read, is: allow }
      - { result: { a: 1 }, is: audit, has: { result: { a: 1 } } }

  - name: a default deny spares what a later stage may let through
    policy:
      default_verdict: deny
      rules:
        - { tool_name_glob: read, verdict: allow, args_match: { clauses: [{ path: $.a, op: eq, value: 1 }] } }
        - { tool_name_glob: list, stage: mcp, verdict: audit }
        - { tool_name_glob: noted, verdict: flag }
        - { tool_name_glob: list, stage: response, verdict: deny }
        - { stage: result, verdict: allow }
        - { stage: egress, verdict: allow }
    calls:
      - { stage: inbound, tool: read, args: { a: 1 }, is: allow, has: { rule: null } }
      - { stage: inbound, tool: list, is: allow }
      - { stage: inbound, tool: noted, is: deny }
      - { stage: inbound, tool: other, is: deny }
      - { stage: response, tool: other, is: deny }
      - { stage: response, tool: other, governed: true, is: allow }
      - { stage: response, tool: list, governed: true, is: deny }
      - { stage: mcp, tool: other, governed: true, is: deny }

  - name: stage result is reached only by naming it, and has no default
    policy:
      default_verdict: deny
      rules:
        - { verdict: deny }
        - {
            stage: result,
            verdict: deny,
            args_match: { clauses: [{ path: $, op: contains, value: SECRET }] },
          }
        - { stage: result, tool_name_glob: 'crm.*', verdict: sanitize, sanitize: { presets: [email] } }
    tool: any.tool
    calls:
      - { result: { content: [{ text: fine }] }, is: allow }
      - { result: { content: [{ text: TOP SECRET }] }, is: 2106, has: { result: null, rule: 2 } }
      - tool: crm.get
        result:
          content: [{ text: '{"owner":"mira@example.org"}' }, { resource: { text: ask mira@example.org } }]
          structuredContent: { owner: mira@example.org }
        is: sanitize
        has:
          result:
            content:
              [{ text: '{"owner":"[redacted:email]"}' }, { resource: { text: 'ask [redacted:email]' } }]
            structuredContent: { owner: '[redacted:email]' }
