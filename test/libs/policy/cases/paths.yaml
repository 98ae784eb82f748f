cases:
  - name: a folder is compared by whole segments
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/data/team] }
    tool: any.tool
    calls: &segments
      - { args: { path: /data/team-archive/q1.md }, is: 2002 }
      - { args: { path: /data/team/q1.md }, is: allow }
      - { args: { path: /data/team }, is: allow }
      - { args: { path: /data }, is: 2002 }
  - name: a final slash means the same
    context: { capabilities: [{ tool_pattern: '*', path_allowlist: [/data/team/] }] }
    tool: any.tool
    calls: *segments
  - name: a final star means the same
    context: { capabilities: [{ tool_pattern: '*', path_allowlist: ['/data/team/*'] }] }
    tool: any.tool
    calls: *segments

  - name: paths are normalised
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work, /srv/Notes, "/caf\u00e9", "/the\u0301"] }
    tool: any.tool
    calls:
      - { args: { path: //work/./a/../b }, is: allow }
      - { args: { path: /work/..a }, is: allow }
      - { args: { path: /work/../etc }, is: 2002 }
      - { args: { path: /../../etc }, is: 2002 }
      - { args: { path: '/work/..\etc' }, is: 2002 }
      - { args: { path: '/work\a' }, is: 2002 }
      - { args: { path: "/etc/hosts\0/../../work" }, is: 2002 }
      - { args: { path: /srv/notes/todo.md }, is: 2002 }
      - { args: { path: "/cafe\u0301/menu" }, is: allow }
      - { args: { path: "/th\u00e9/menu" }, is: allow }
      - { args: { path: work/a }, is: 2002 }
      - { args: { path: '' }, is: 2002 }

  - name: a Windows device prefix is no way round a deny list
    context: { capabilities: [{ tool_pattern: '*', path_denylist: ['D:\Private'] }] }
    tool: any.tool
    calls:
      - { args: { path: '\\?\D:\Public\a' }, is: allow }
      - { args: { path: '\\?\D:\Private\a' }, is: 2002 }
      - { args: { path: '\\.\d:\Private\a' }, is: 2002 }
      - { args: { path: '\\.\x\..\D:\Private\a' }, is: 2002 }
      - { args: { path: '\\.\D:\..\PhysicalDrive0' }, is: 2002 }

  - name: Windows paths ignore case and take either slash
    context:
      capabilities:
        - {
            tool_pattern: '*',
            path_allowlist: ['D:\Notes', '\\nas\team'],
            path_denylist: ['D:\Notes\Private', '**/.env'],
          }
    tool: any.tool
    calls:
      - { args: { path: 'd:\Notes\todo.md' }, is: allow }
      - { args: { path: 'D:/notes/todo.md' }, is: allow }
      - { args: { path: '\\NAS\team\a' }, is: allow }
      - { args: { path: '\\nas\other\..\team\a' }, is: 2002 }
      - { args: { path: 'D:\Notes\..\Other' }, is: 2002 }
      - { args: { path: 'C:\Notes\todo.md' }, is: 2002 }
      - { args: { path: 'D:Notes' }, is: 2002 }
      - { args: { path: 'd:\notes\PRIVATE\a' }, is: 2002 }
      - { args: { path: 'D:\Notes\.env.' }, is: 2002 }
      - { args: { path: 'D:\Notes\.env::$DATA' }, is: 2002 }

  - name: a relative path starts at path_base
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work], path_base: /work/app }
    tool: any.tool
    calls:
      - { args: { path: src/a.ts }, is: allow }
      - { args: { path: .. }, is: allow }
      - { args: { path: ../.. }, is: 2002 }
      - { args: { path: ~/a }, is: 2002 }
      - { args: { path: ' /etc/hosts' }, is: 2002 }
      - { args: { path: '"/etc/hosts"' }, is: 2002 }
      - { args: { path: 'file:///etc/hosts' }, is: 2002 }

  - name: a deny list covers what it names and all inside
    context:
      capabilities:
        - tool_pattern: '*'
          path_denylist:
            ['**/.env', /work/secrets, '/keys/**', '**/*.{pem,key}', '/app/[id]/v?', "/caf\u00e9", '/a/**/b']
    tool: any.tool
    calls:
      - { args: { path: /.env }, is: 2002 }
      - { args: { path: /work/.hidden/.env }, is: 2002 }
      - { args: { path: /work/.ENV }, is: 2002 }
      - { args: { path: /work/x/../.env/ }, is: 2002 }
      - { args: { path: '/work/.env ' }, is: 2002 }
      - { args: { path: "/work/a\nb/.env" }, is: 2002 }
      - { args: { path: /work/.env.example }, is: allow }
      - { args: { path: /work/a.env }, is: allow }
      - { args: { path: /work/secrets/a/b }, is: 2002 }
      - { args: { path: /work/secrets-howto }, is: allow }
      - { args: { path: /other/work/secrets }, is: allow }
      - { args: { path: /keys }, is: 2002 }
      - { args: { path: /work/.tls.key }, is: 2002 }
      - { args: { path: '/app/[id]/v1' }, is: 2002 }
      - { args: { path: /app/d/v1 }, is: 2002 }
      - { args: { path: /app/x/v1 }, is: allow }
      - { args: { path: "/cafe\u0301" }, is: 2002 }
      - { args: { path: /a/b }, is: 2002 }
      - { args: { path: /a/x/y/b }, is: 2002 }
      - { args: { path: /a/xb }, is: allow }
      - { args: { path: .env }, is: 2002 }

  - name: the calls of a file server
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work] }
    calls:
      - { tool: fs.read_multiple_files, args: { paths: [/work/a, /work/b] }, is: allow }
      - { tool: fs.read_multiple_files, args: { paths: [/work/a, /etc/hosts] }, is: 2002 }
      - { tool: fs.move_file, args: { source: /work/a, destination: /work/b }, is: allow }
      - { tool: fs.move_file, args: { source: /work/a, destination: /tmp/b }, is: 2002 }
      - { tool: fs.edit_file, args: { path: /work/a, edits: [{ oldText: /etc, newText: ../x }] }, is: allow }
      - {
          tool: fs.search_files,
          args: { path: /work, pattern: '**/*.ts', excludePatterns: [dist] },
          is: allow,
        }
      - { tool: fs.list_allowed_directories, is: allow }

  - name: paths are found by name at any depth
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work] }
    tool: any.tool
    calls:
      - { args: { path: /work, jobs: [{ options: { cwd: /etc } }] }, is: 2002 }
      - { args: { path: /work, output_path: /etc/a }, is: 2002 }
      - { args: { path: /work, workingDirectory: /etc }, is: 2002 }
      - { args: { path: /work, destination: 7 }, is: 2002 }
      - { args: { path: /work, uri: 'file:///etc/hosts' }, is: 2002 }
      - { args: { uri: 'file:///work/%2e%2e/etc' }, is: 2002 }
      - { args: { uri: 'file:///work/a%20b' }, is: allow }
      - { args: { path: /work, xpath: //a, profile: dev, max_files: 3, create_dirs: true }, is: allow }
      - args: { location: a }
        is: 2002
        has:
          reason: The call holds no path to check. If another argument holds it, an operator can name that in path_args.

  - name: an absolute path is checked under any name, except in prose
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/data] }
    tool: any.tool
    calls:
      - { args: { source: /data/a, target: /other/b }, is: 2002 }
      - { args: { source: /data/a, target: /data/b }, is: allow }
      - { args: { from: /data/a, to: /data/b }, is: allow }
      - { args: { source: /data/a, body: { to: [/data/b, /other/b] } }, is: 2002 }
      - { args: { source: /data/a, profile: /other/b }, is: 2002 }
      - { args: { source: /data/a, target: ' "/other/b"' }, is: 2002 }
      - { args: { source: /data/a, target: "/other/a\nb" }, is: 2002 }
      - { args: { source: /data/a, target: ~/b }, is: 2002 }
      - { args: { source: /data/a, target: 'C:\b' }, is: 2002 }
      - { args: { source: /data/a, target: '\\nas\share\b' }, is: 2002 }
      - { args: { source: /data/a, target: 'file:///other/b' }, is: 2002 }
      - { args: { source: /data/a, target: 'file:///data/b' }, is: allow }
      - { args: { source: /data/a, target: a/../../other/b }, is: 2002 }
      - { args: { source: /data/a, target: '/* /../other/b' }, is: 2002 }
      - { args: { source: /data/a, target: '/*' }, is: 2002 }
      - { args: { source: /data/a, files: { /other/b: hello } }, is: 2002 }
      - { args: { files: { /data/b: hello } }, is: allow }
      - { args: { path: /data/a, content: /other/b, message: /fix it }, is: allow }
      - { args: { path: /data/a, excludePatterns: [/dist], commit_message: /other is gone }, is: allow }
      - { args: { path: /data/a, code: "// A comment\nrun();", style: '/** A comment */' }, is: allow }
      - { args: { path: /data/a, data: /9j/4AAQSkZJRg== }, is: allow }
      - {
          args: { path: /data/a, range: main..next, version: ~1.2, link: 'https://a.example/b/../c' },
          is: allow,
        }
      - { args: { path: /data/a, separator: '\n', regex: '\d+', about: 'File: a' }, is: allow }

  - name: path_args replaces the usual names
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work], path_args: [location] }
    tool: any.tool
    calls:
      - { args: { location: /work/a, source: newsletter }, is: allow }
      - { args: { location: /work/a, route: /v1/items }, is: allow }
      - { args: { location: /etc }, is: 2002 }
      - { args: { path: /work/a }, is: 2002 }

  - name: empty path_args says that the tool takes no path
    context:
      capabilities:
        - { tool_pattern: '*', path_allowlist: [/work], path_args: [] }
    tool: any.tool
    calls:
      - { args: { source: newsletter }, is: allow }
