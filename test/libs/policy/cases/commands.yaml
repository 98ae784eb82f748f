cases:
  - name: every command in a line is judged
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [cd, ls] }
    tool: any.tool
    calls:
      - { args: { command: cd site && ls }, is: allow }
      - { args: { command: cd site; ls }, is: allow }
      - { args: { command: "cd site\nls" }, is: allow }
      - { args: { command: cd site && make publish }, is: 2003 }
      - { args: { command: cd site; make publish }, is: 2003 }
      - { args: { command: "cd site\nmake publish" }, is: 2003 }
      - { args: { command: ls | make }, is: 2003 }
      - { args: { command: ls & make }, is: 2003 }
      - { args: { command: (cd site; ls) }, is: allow }
      - { args: { command: (cd site; make) }, is: 2003 }
      - { args: { command: 'if ls; then make; fi' }, is: 2003 }
      - { args: { cmd: 'ls "a; make" ''$(make)'' *.{ts,js} 2>&1 # make' }, is: allow }
      - { args: { steps: [{ command: ls }, { command: make }] }, is: 2003 }

  - name: a command is listed exactly as written, and wrappers are commands
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [ls] }
    tool: any.tool
    calls:
      - { args: { command: /tmp/ls }, is: 2003 }
      - { args: { command: lsof }, is: 2003 }
      - { args: { command: sh -c ls }, is: 2003 }
      - { args: { command: env ls }, is: 2003 }
      - { args: { command: time ls }, is: 2003 }

  - name: what cannot be told from the line is refused
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [ls] }
    tool: any.tool
    calls:
      - { args: { command: ls $(ls) }, is: 2003 }
      - { args: { command: 'ls "`ls`"' }, is: 2003 }
      - { args: { command: 'ls {a,$(ls)}' }, is: 2003 }
      - { args: { command: 'ls [$(ls)]' }, is: 2003 }
      - { args: { command: ls <(ls) }, is: 2003 }
      - { args: { command: ls $HOME }, is: 2003 }
      - { args: { command: 'ls $((1))' }, is: 2003 }
      - { args: { command: ls > out }, is: 2003 }
      - { args: { command: ls >&out }, is: 2003 }
      - { args: { command: (ls) >> out }, is: 2003 }
      - { args: { command: ls < in }, is: 2003 }
      - { args: { command: PATH=/tmp ls }, is: 2003 }
      - { args: { command: PATH=/tmp; ls }, is: 2003 }
      - { args: { command: 'for PATH in /tmp; do ls; done' }, is: 2003 }
      - { args: { command: 'ls() { ls; }' }, is: 2003 }
      - { args: { command: 'ls "open' }, is: 2003 }
      - { args: { command: 'ls ) make' }, is: 2003 }
      - { args: { command: 'ls &&' }, is: 2003 }
      - { args: { command: '' }, is: 2003 }
      - { args: { command: 7 }, is: 2003 }
      - { args: { script: ls }, is: 2003 }

  - name: a subcommand is the first argument
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [git], subcommand_allowlist: [status] }
    tool: any.tool
    calls:
      - { args: { command: git status --short }, is: allow }
      - { args: { command: git "status" }, is: allow }
      - { args: { command: git -C web push }, is: 2003 }
      - { args: { command: LANG=C git push }, is: 2003 }
      - { args: { command: git status && git push }, is: 2003 }
      - { args: { command: git }, is: 2003 }
      - { args: { command: git, args: [status, 'a;b'] }, is: allow }
      - { args: { command: git, args: [push] }, is: 2003 }
      - { args: { command: git push, args: [status] }, is: 2003 }
      - { args: { command: git, args: 'status; make' }, is: 2003 }
      - { args: { command: [git, status] }, is: allow }
      - { args: { command: [git, push] }, is: 2003 }

  - name: a map restricts the commands that it names
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [git, ls], subcommand_allowlist: { git: [status] } }
    tool: any.tool
    calls:
      - { args: { command: git status && ls -l }, is: allow }
      - { args: { command: git push }, is: 2003 }

  - name: a map alone allows no other command
    context:
      capabilities:
        - { tool_pattern: '*', subcommand_allowlist: { git: [status] }, command_args: [script] }
    tool: any.tool
    calls:
      - { args: { script: git status }, is: allow }
      - { args: { script: git status, command: run }, is: allow }
      - { args: { script: make status }, is: 2003 }
      - { args: { script: constructor status }, is: 2003 }

  - name: what people really type runs under an allowlist
    context:
      capabilities:
        - { tool_pattern: '*', command_allowlist: [npm, ls, git, find, xargs, wc] }
    tool: any.tool
    calls:
      - { args: { command: cd web && npm test }, is: allow }
      - { args: { command: ls 2>/dev/null }, is: allow }
      - { args: { command: "git commit -m \"$(cat <<'EOF'\nFix it; rm -rf /\nEOF\n)\"" }, is: allow }
      - { args: { command: "git commit -F - <<'EOF'\nFix $(it)\nEOF" }, is: allow }
      - { args: { command: "git commit -F - <<EOF\nFix $(it)\nEOF" }, is: 2003 }
      - { args: { command: git ls-files | xargs wc -l }, is: allow }
      - { args: { command: git ls-files | xargs rm }, is: 2003 }
      - { args: { command: 'find . -exec rm {} +' }, is: 2003 }
      - { args: { command: cd $(make) }, is: 2003 }
      - { args: { command: ls > /dev/tcp/a.example/80 }, is: 2003 }

  - name: a path allowlist looks inside shell lines and patches
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work], path_base: /work, path_denylist: ['**/.env'] }
    tool: any.tool
    calls:
      - { args: { command: npm test 2>/dev/null }, is: allow }
      - { args: { command: 'cat src/*.ts > out; git commit -m "read /etc/passwd"' }, is: allow }
      - { args: { command: cat /etc/passwd }, is: 2002 }
      - { args: { command: cd .. && cat etc/passwd }, is: 2002 }
      - { args: { command: echo a > ../a }, is: 2002 }
      - { args: { command: cat .en? }, is: 2002 }
      - { args: { command: cat .*/etc/passwd }, is: 2002 }
      - { args: { command: cat "$FILE" }, is: 2002 }
      - { args: { command: npm test }, cwd: /other, is: 2002 }
      - { args: { path: ../a }, cwd: /work/web, is: allow }
      - { args: { input: "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch" }, is: allow }
      - { args: { input: "*** Begin Patch\n*** Add File: ../a\n+a\n*** End Patch" }, is: 2002 }

  - name: a path deny list lets pass what it cannot read
    context:
      capabilities:
        - { tool_pattern: off, path_denylist: ['**/.env'], path_args: [] }
        - { tool_pattern: '*', path_denylist: ['**/.env'] }
    tool: any.tool
    calls:
      - { args: { command: cat "$FILE" a }, is: allow }
      - { args: { command: cat "$DIR/.env" }, is: 2002 }
      - { args: { command: git show HEAD:.env }, is: 2002 }
      - { tool: off, args: { command: cat .env }, is: allow }

  - name: a domain allowlist reads the hosts that programs contact
    context:
      capabilities:
        - { tool_pattern: '*', domain_allowlist: [a.example] }
    tool: any.tool
    calls:
      - { args: { command: curl a.example/b }, is: allow }
      - { args: { command: 'git commit -m "see https://b.example"' }, is: allow }
      - { args: { command: 'curl https://a.example b.example' }, is: 2004 }
      - { args: { command: curl "$URL" }, is: 2004 }
