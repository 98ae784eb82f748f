# yaml-language-server: $schema=../../callward.schema.json
# A support agent: it looks up a few customers, answers them and makes small refunds. All else is denied.

connectors:
  crm:
    url: https://crm.example/mcp
    headers: { Authorization: 'Bearer ${CRM_TOKEN}' }
  billing:
    url: https://billing.example/mcp
    headers: { Authorization: 'Bearer ${BILLING_TOKEN}' }
  mail:
    url: https://mail.example/mcp
    headers: { Authorization: 'Bearer ${MAIL_TOKEN}' }

contexts:
  - name: support
    policy: support
    deny_list: ['crm.export_*']
    capabilities:
      - { tool_pattern: 'crm.*' }
      - { tool_pattern: 'billing.*', rate_limit: { calls: 5, per_seconds: 3600 } }
      - { tool_pattern: mail.send, rate_limit: { calls: 20, per_seconds: 3600 } }

policies:
  - name: support
    default_verdict: deny
    rules:
      - { label: lookups, stage: mcp, tool_name_glob: 'crm.get_*', verdict: allow }
      - { label: tickets, stage: mcp, tool_name_glob: crm.update_ticket, verdict: audit }

      # The small refunds are named, so that an amount which is missing or no number goes to a person too.
      - label: small refunds
        stage: mcp
        tool_name_glob: billing.refund
        args_match:
          clauses:
            - { path: $.amount_cents, op: gt, value: 0 }
            - { path: $.amount_cents, op: lt, value: 5000 }
        verdict: audit
      - { label: other refunds, stage: mcp, tool_name_glob: billing.refund, verdict: pending_approval }

      - label: mail after many customers
        verdict: deny
        sequence:
          window_seconds: 600
          steps: [{ match: crm.get_customer, min_count: 10 }, { match: mail.send }]
          enforce: inline
          actions: [{ type: halt_session }]
      - label: no card numbers in mail
        stage: mcp
        tool_name_glob: mail.send
        verdict: sanitize
        sanitize: { presets: [credit_card, iban] }

      - label: no card numbers to the model
        stage: result
        verdict: sanitize
        sanitize: { presets: [credit_card, iban, ssn_us] }
