cases:
  - name: the deny list comes first, then the first capability owns the decision
    context:
      deny_list: [fs.move_file, '*.delete_*']
      capabilities:
        - { tool_pattern: 'fs.*', path_allowlist: [/work], max_response_size: 100 }
        - { tool_pattern: fs.read }
        - { tool_pattern: crm.get }
    calls:
      - { tool: fs.move_file, args: { source: /work/a }, is: 2001, has: { capability: fs.move_file } }
      - { tool: fs.delete_file, is: 2001 }
      - {
          tool: fs.read,
          args: { path: /work/a },
          is: allow,
          has: { capability: 'fs.*', max_response_size: 100 },
        }
      - { tool: fs.read, args: { path: /etc/hosts }, is: 2002, has: { capability: 'fs.*' } }
      - { tool: crm.get, is: allow }
      - { tool: fs, is: 2006 }
      - { tool: fsx.read, is: 2006 }
      - { tool: FS.read, is: 2006 }

  - name: a policy cannot let in what the context refuses, even in shadow mode
    context: { capabilities: [] }
    policy: { shadow_mode: true, rules: [{ verdict: allow }] }
    tool: any.tool
    calls:
      - { is: 2006 }

  - name: the defaults of a tool's schema are checked as if sent, and are not sent
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work] }
    policy:
      rules: [{ verdict: deny, args_match: { clauses: [{ path: $.force, op: eq, value: true }] } }]
    tool: any.tool
    calls:
      - { input_schema: &root { properties: { path: { default: / } } }, is: 2002 }
      - { input_schema: *root, args: { path: /work }, is: audit }
      - { input_schema: { properties: { cwd: { default: null } } }, args: { path: /work }, is: audit }
      - { input_schema: { properties: { path: { default: /work } } }, args: { n: 1 }, is: audit }
      - { input_schema: { properties: { force: { default: true } } }, args: { path: /work }, is: 2100 }
      - input_schema: &recursive
          properties: { jobs: { items: { $ref: '#/$defs/job' } } }
          $defs:
            job:
              properties:
                { cwd: { default: /etc }, next: { anyOf: [{ $ref: '#/$defs/job' }, { type: 'null' }] } }
        args: { jobs: [{ cwd: /work, next: {} }] }
        is: 2002
      - { input_schema: *recursive, args: { jobs: [{ cwd: /work, next: { cwd: /work } }] }, is: audit }

  - name: a domain allowlist
    context:
      capabilities:
        - {
            tool_pattern: '*',
            domain_allowlist: [Shop.Example, '*.cdn.example', bücher.example, 192.0.2.0/24],
          }
    tool: any.tool
    calls:
      - { args: { url: 'https://shop.example/a?next=https://other.example' }, is: allow }
      - { args: { url: 'HTTPS://SHOP.example.:8443' }, is: allow }
      - { args: { url: shop.example/cart }, is: allow }
      - { args: { host: 'shop.example:5432' }, is: allow }
      - { args: { url: 'https://a.b.cdn.example' }, is: allow }
      - { args: { url: 'https://xn--bcher-kva.example' }, is: allow }
      - { args: { host: 192.0.2.7 }, is: allow }
      - { args: { url: 'https://api.shop.example' }, is: 2004 }
      - { args: { url: 'https://myshop.example' }, is: 2004 }
      - { args: { url: 'https://cdn.example' }, is: 2004 }
      - { args: { url: 'https://mycdn.example' }, is: 2004 }
      - { args: { url: 'https://shop.example.other.example' }, is: 2004 }
      - { args: { url: 'https://shop.example@other.example' }, is: 2004 }
      - { args: { url: 'https://shop.example\@other.example' }, is: 2004 }
      - { args: { url: 'https://shop.example', then: [{ hook: 'https://other.example' }] }, is: 2004 }
      - { args: { url: 'https://shop.example', body: 'https://other.example' }, is: allow }
      - { args: { url: 'not a url' }, is: 2004 }
      - { args: { query: shoes }, is: 2004 }
      - { args: { query: shoes }, destinations: [shop.example], is: allow }
      - { args: { query: shoes }, destination_args: [], is: allow }
      - { is: allow }

  - name: destination_args replaces the usual names
    context:
      capabilities:
        - { tool_pattern: '*', domain_allowlist: [shop.example], destination_args: [server] }
    tool: any.tool
    calls:
      - { args: { server: shop.example, domain: sales }, is: allow }
      - { args: { server: other.example }, is: 2004 }
      - { args: { url: 'https://shop.example' }, is: 2004 }

  - name: an empty list allows nothing
    context:
      capabilities:
        - { tool_pattern: read, path_allowlist: [] }
        - { tool_pattern: run, command_allowlist: [] }
        - { tool_pattern: git, subcommand_allowlist: [] }
        - { tool_pattern: fetch, domain_allowlist: [] }
    calls:
      - { tool: read, args: { path: /a }, is: 2002 }
      - { tool: run, args: { command: ls }, is: 2003 }
      - { tool: git, args: { command: git status }, is: 2003 }
      - { tool: fetch, args: { url: 'https://a.example' }, is: 2004 }
