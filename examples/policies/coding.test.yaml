config: coding.yaml
cases:
  - name: files stay inside the repository, and its secrets unread
    tool: fs.read_text_file
    calls:
      - { args: { path: src/main.ts }, is: audit }
      - { args: { path: ../etc/passwd }, is: 2002 }
      - { args: { path: /workspace/api/.env }, is: 2002 }
      - { tool: fs.write_file, args: { path: .git/hooks/pre-commit, content: echo }, is: 2002 }

  - name: only the project's commands run
    tool: shell
    calls:
      - { args: { command: npm ci && npm test }, is: audit }
      - { args: { command: npm publish }, is: 2003 }
      - { args: { command: git status; make deploy }, is: 2003 }
      - { args: { command: 'ls ${HOME}' }, is: 2003 }

  - name: a person decides what is published
    tool: shell
    calls:
      - { args: { command: git push origin fix }, is: pending_approval, has: { rule: ask before pushing } }
      - { args: { command: git push --force origin main }, is: deny, has: { rule: no forced push } }
      - { tool: github.merge_pull_request, args: { pullNumber: 7 }, is: pending_approval }
      - { tool: github.delete_file, is: 2001 }

  - name: a key does not reach an issue
    calls:
      - tool: github.add_issue_comment
        args: { body: It fails with AKIAIOSFODNN7EXAMPLE }
        is: sanitize
        has: { args: { body: 'It fails with [redacted:aws_access_key]' } }
