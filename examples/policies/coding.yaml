# yaml-language-server: $schema=../../callward.schema.json
# A coding agent: it works freely in one repository, and a person decides what it publishes or destroys.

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
      - tool_pattern: fs.list_allowed_directories
      - tool_pattern: 'fs.*'
        path_allowlist: [/workspace]
        path_base: /workspace
        path_denylist: ['**/.git']
      # No list of commands: real work needs too many. The policy judges what each one does.
      - tool_pattern: shell
      - tool_pattern: 'github.*'
        rate_limit: { calls: 120, per_seconds: 60 }

policies:
  - name: coding
    default_verdict: audit
    approvers: requester
    presets: [protect_credentials, hold_irreversible, guard_local_network]
    rules:
      # Ahead of the presets, which would only hold it.
      - label: no deploys
        priority: -20
        stage: mcp
        runs:
          [terraform apply, terraform destroy, kubectl apply, kubectl delete, helm upgrade, helm uninstall]
        verdict: deny
        hint: Open a pull request, and the pipeline will deploy it.
      - label: ask before publishing
        stage: mcp
        runs: [git push, npm publish, docker push, gh pr merge, gh release create]
        verdict: pending_approval
      - label: ask before merging
        stage: mcp
        tool_name_glob: github.merge_pull_request
        verdict: pending_approval
      - label: no keys on GitHub
        stage: mcp
        tool_name_glob: 'github.*'
        verdict: sanitize
        sanitize: { presets: [secrets] }
