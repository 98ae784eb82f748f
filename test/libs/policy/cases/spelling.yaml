cases:
  - name: a command is seen under a key in any case
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [ls, git], subcommand_allowlist: { git: [status] } }
    tool: any.tool
    calls:
      - { args: { command: ls, Command: make }, is: 2003 }
      - { args: { command: ls, CMD: make }, is: 2003 }
      - { args: { command: git, args: [status], Args: [push] }, is: 2003 }
      - { args: { command: git, args: [status], argſ: [push] }, is: 2003 }
      - { args: { Command: git, Args: [status] }, is: allow }

  - name: so is a path
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/w] }
    tool: any.tool
    calls:
      - { args: { path: /w/a, ſource: /etc/x }, is: 2002 }
      - { args: { path: /w/a, OUTPUT_PATH: /etc/x }, is: 2002 }
      - { args: { path: /w/a, outputpath: /etc/x }, is: 2002 }
      - { args: { path: /w/a, xpath: /html, profile: dev }, is: allow }

  - name: so is a host, and a name in an override
    context:
      capabilities:
        - { tool_pattern: '*', domain_allowlist: [a.example], path_allowlist: [/w], path_args: [saveTo] }
    tool: any.tool
    calls:
      - { args: { host: a.example, saveTo: /w/a }, is: allow }
      - { args: { host: a.example, saveTo: /w/a, SAVETO: /etc/x }, is: 2002 }
      - { args: { host: a.example, saveTo: /w/a, hoſt: b.example }, is: 2004 }

  - name: a field of the schema must be spelled as the schema does
    policy: { rules: [{ verdict: deny, args_match: { clauses: [{ path: $.env, op: eq, value: prod }] } }] }
    tool: any.tool
    calls:
      - args: { Env: prod }
        input_schema: &schema
          properties:
            env: {}
            n: {}
            N: {}
            vars: { additionalProperties: { type: string } }
            steps: { items: { $ref: '#' } }
            jobs: { additionalProperties: { $ref: '#' } }
        is: 2104
        has:
          reason: An argument differs from the field "env" only by case. Spell it as the tool's schema does.
      - { args: { env: dev, ENV: prod }, input_schema: *schema, is: 2104 }
      - { args: { steps: [{ Env: prod }] }, input_schema: *schema, is: 2104 }
      - { args: { jobs: { a: { Env: prod } } }, input_schema: *schema, is: 2104 }
      - { args: { n: 1, N: 2, vars: { path: a, PATH: b, Env: c } }, input_schema: *schema, is: audit }
