# The config for both example agents. See docs/deployment.md.
connectors:
  # The one MCP server that Callward's image holds.
  fs:
    command: node
    args: [/opt/callward/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js, /tmp]

contexts:
  - name: researcher
    capabilities:
      - { tool_pattern: fs.list_directory, path_allowlist: [/tmp] }

attestation:
  issuers:
    # kubectl get --raw /.well-known/openid-configuration names your cluster's issuer.
    - issuer: https://kubernetes.default.svc.cluster.local
      # kubectl get --raw /openid/v1/jwks
      jwks_file: cluster-jwks.json
      audience: callward
      subjects:
        'system:serviceaccount:agents:researcher': [researcher]
