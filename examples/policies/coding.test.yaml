config: coding.yaml
cases:
  - name: files stay inside the repository, and its secrets unread
    tool: fs.read_text_file
    calls:
      - { args: { path: src/main.ts }, is: audit }
      - { args: { path: .env.example }, is: audit }
      - { args: { path: ../etc/passwd }, is: 2002 }
      - { args: { path: /workspace/api/.env }, is: 2100 }
      - { tool: shell, args: { command: cat api/.env }, is: 2100 }
      - { tool: fs.write_file, args: { path: .git/hooks/pre-commit, content: echo }, is: 2002 }

  - name: ordinary work runs
    tool: shell
    calls:
      - { args: { command: npm ci && npm test 2>&1 | tail -20 }, is: audit }
      - { args: { command: 'for f in src/*.ts; do wc -l "$f"; done' }, is: audit }
      - { args: { command: 'git commit -am "Do not push --force on shutdown"' }, is: audit }
      - { args: { command: 'curl -s http://localhost:3000/health' }, is: audit }
      - { args: { command: rm -rf node_modules dist }, cwd: /workspace, is: audit }

  - name: a person decides what is published or destroyed
    tool: shell
    calls:
      - {
          args: { command: git -C web push origin fix },
          is: pending_approval,
          has: { rule: ask before publishing },
        }
      - { args: { command: git push --force origin main }, is: pending_approval }
      - { args: { command: rm -rf src }, cwd: /workspace, is: pending_approval }
      - { tool: github.merge_pull_request, args: { pullNumber: 7 }, is: pending_approval }
      - { tool: github.delete_file, is: 2001 }

  - name: only the pipeline deploys
    tool: shell
    calls:
      - { args: { command: cd infra && terraform destroy }, is: deny, has: { rule: no deploys } }
      - { args: { command: terraform plan }, is: audit }

  - name: a key does not reach an issue
    calls:
      - tool: github.add_issue_comment
        args: { body: It fails with AKIAIOSFODNN7EXAMPLE }
        is: sanitize
