# yaml-language-server: $schema=../../callward.schema.json
# A research agent: it reads the public web on a budget, and keeps notes. Once it has read an internal document,
# a person decides whether it may go back to the web.

connectors:
  web:
    url: https://search.example/mcp
    headers: { Authorization: 'Bearer ${SEARCH_TOKEN}' }
    tools:
      search: { cost_cents: 2 }
      fetch: { cost_cents: 0.5 }
  wiki:
    url: https://wiki.example/mcp
    headers: { Authorization: 'Bearer ${WIKI_TOKEN}' }
  fs: { command: npx, args: [-y, '@modelcontextprotocol/server-filesystem', /notes] }

contexts:
  - name: researcher
    policy: research
    capabilities:
      - { tool_pattern: 'web.*', max_response_size: 2000000 }
      - { tool_pattern: wiki.read_page }
      - { tool_pattern: 'fs.*', path_allowlist: [/notes] }

policies:
  - name: research
    default_verdict: allow
    presets: [block_ssrf_egress]
    rules:
      - { label: a dollar a session, tool_name_glob: 'web.*', verdict: cap_cost, cap_cost_cents: 100 }
      - label: no paste sites
        stage: egress
        egress: { deny: [pastebin.com, webhook.site] }
        verdict: deny
      - label: the web after the wiki
        verdict: pending_approval
        sequence:
          steps: [{ match: 'wiki.*' }, { match: 'web.*' }]
          enforce: inline
      - label: no names in searches
        stage: mcp
        tool_name_glob: web.search
        verdict: sanitize
        sanitize: { presets: [email] }
