# What `npm start` runs: a real MCP server on a sample folder, behind one context and one policy.

connectors:
  # Its tools are called fs.read_text_file, fs.write_file and so on. It starts in this file's folder.
  fs:
    command: node
    args: [../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js, workspace]

# A session is opened in a context, which says what its agent may call. Anything else is refused.
contexts:
  - name: researcher
    deny_list: [fs.move_file]
    capabilities:
      - tool_pattern: 'fs.*'
        path_denylist: ['**/.env', '**/*.pem']
        # Lets relative paths through. The patterns above hold in any folder, so any base will do.
        path_base: /

# A call that the context allows then meets the policy. The first rule that matches decides.
policies:
  - name: baseline
    is_default: true
    default_verdict: audit
    rules:
      - priority: 10
        label: no edits in place
        stage: mcp
        tool_name_glob: fs.edit_file
        verdict: deny
      - priority: 20
        label: no secrets in written files
        stage: mcp
        tool_name_glob: fs.write_file
        verdict: sanitize
        sanitize: { presets: [aws_access_key, github_token, private_key] }
