config: research.yaml
cases:
  - name: only the public web is fetched
    tool: web.fetch
    calls:
      - { args: { url: 'https://papers.example/42' }, is: allow }
      - { args: { url: 'http://10.0.0.8/admin' }, is: deny, has: { stage: egress } }
      - { args: { url: 'https://inside.example' }, addresses: { inside.example: [192.168.1.4] }, is: deny }
      - { args: { url: 'https://www.pastebin.com/new' }, is: deny, has: { rule: no paste sites } }

  - name: a session spends a dollar, and can still write up
    chain:
      - { tool: web.search, args: { query: tidal power }, times: 50, is: sanitize }
      - { tool: web.fetch, args: { url: 'https://papers.example/42' }, is: 2102 }
      - { tool: fs.write_file, args: { path: /notes/tides.md, content: Done }, is: allow }

  - name: after the wiki, the web needs a person
    tool: web.fetch
    chain:
      - { args: { url: 'https://papers.example/1' }, is: allow }
      - { tool: wiki.read_page, args: { title: Roadmap }, is: allow }
      - { args: { url: 'https://papers.example/2' }, is: pending_approval }
      - { args: { url: 'https://papers.example/2' }, is: pending_approval, approved: true }
      - { args: { url: 'https://papers.example/3' }, is: allow }
