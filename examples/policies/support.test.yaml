config: support.yaml
cases:
  - name: it reads customers, and changes only tickets
    calls:
      - { tool: crm.get_customer, args: { id: 41 }, is: allow }
      - { tool: crm.update_ticket, is: audit }
      - { tool: crm.delete_customer, is: 2100, has: { rule: null } }
      - { tool: crm.export_customers, is: 2001 }

  - name: only a small refund needs nobody
    tool: billing.refund
    calls:
      - { args: { amount_cents: 4999 }, is: audit }
      - { args: { amount_cents: 5000 }, is: pending_approval }
      - { args: { amount_cents: '10' }, is: pending_approval }

  - name: card numbers go neither out nor in
    calls:
      - tool: mail.send
        args: { body: Your card 4111 1111 1111 1111 was refunded }
        is: sanitize
        has: { args: { body: 'Your card [redacted:credit_card] was refunded' } }
      - tool: crm.get_customer
        result: { structuredContent: { card: 4111 1111 1111 1111 } }
        is: sanitize
        has: { result: { structuredContent: { card: '[redacted:credit_card]' } } }

  - name: no mail follows a sweep of the customers
    chain:
      - { tool: crm.get_customer, times: 9, is: allow }
      - { tool: mail.send, is: sanitize }
      - { tool: crm.get_customer, is: allow }
      - { tool: mail.send, is: deny, has: { rule: mail after many customers } }
      - { tool: mail.send, after_seconds: 601, is: sanitize }
