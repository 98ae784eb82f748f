# yaml-language-server: $schema=../../callward.schema.json
# A coding agent: it edits one repository, runs the project's own commands, and asks before it publishes.

connectors:
  fs: { command: npx, args: [-y, '@modelcontextprotocol/server-filesystem', /workspace] }
  github:
    url: https://api.githubcopilot.com/mcp/
    headers: { Authorization: 'Bearer ${GITHUB_TOKEN}' }

# The agent runs its shell itself, after asking the evaluate hook. These rules judge command lines, and not what a
# script then does, so give it a container too.
local_tools:
  shell: {}

contexts:
  - name: coder
    policy: coding
    deny_list: ['github.delete_*']
    capabilities:
      - tool_pattern: 'fs.*'
        path_allowlist: [/workspace]
        path_base: /workspace
        path_denylist: ['**/.env', '**/*.pem', '**/.git']
      - tool_pattern: shell
        command_allowlist: [git, npm, ls]
        subcommand_allowlist:
          git: [status, diff, log, add, commit, switch, push]
          npm: [ci, test, run]
      - tool_pattern: 'github.*'
        rate_limit: { calls: 120, per_seconds: 60 }

policies:
  - name: coding
    default_verdict: audit
    presets: [block_destructive_shell, block_ssrf_egress, block_secrets_in_args]
    rules:
      - label: no forced push
        stage: mcp
        tool_name_glob: shell
        args_match:
          clauses: [{ path: $.command, op: regex, value: '\bpush\b.*\s(--force|-[a-z]*f|\+)' }]
        verdict: deny
      - label: ask before pushing
        stage: mcp
        tool_name_glob: shell
        args_match:
          clauses: [{ path: $.command, op: regex, value: '\bpush\b' }]
        verdict: pending_approval
      - label: ask before merging
        stage: mcp
        tool_name_glob: github.merge_pull_request
        verdict: pending_approval
      - label: no keys on GitHub
        stage: mcp
        tool_name_glob: 'github.*'
        verdict: sanitize
        sanitize: { presets: [aws_access_key, github_token, private_key] }
