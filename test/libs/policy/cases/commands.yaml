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
      - { args: { script: make status }, is: 2003 }
      - { args: { script: constructor status }, is: 2003 }
