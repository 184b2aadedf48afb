# memcat needs no policy file. Copy what you want into catalog.yaml in memcat's config folder,
# or name a file with --config. docs/policy-file.md explains each field.
version: 1

clients:
  acme: {projects: [~/work/acme-*]}
  globex: {projects: [~/work/globex.api]}

# Stores that memcat cannot find by itself. A key never stands here, only its variable's name.
stores:
  - {name: notes, type: folder, path: ~/agent-notes}
  - {name: graph, type: sqlite, path: ~/bot/memory.db}
  - {name: support, type: s3, url: "s3://agent-memory/support/", client: acme}
  - {name: crm, type: mem0, api_key_env: MEM0_API_KEY}
  - {name: claude, type: anthropic, api_key_env: ANTHROPIC_API_KEY}
  - {name: gpt, type: openai, skip: [completions]}
  - {name: gemini, type: vertex, project: acme-agents, location: europe-west1}
  - {name: billing, type: team}

# Later rules override earlier ones, field by field.
policies:
  - match: {kind: transcript}
    retention: 90d
  - match: {client: acme}
    owner: privacy@example.com
    purpose: Supporting Acme's billing system
    recipients: [Acme Ltd]
  - match: {store: billing}
    readers: [team:billing]
    writers: [team:billing]

# What memcat cannot read makes a result incomplete, unless it is accepted here.
accept:
  - {agent: windsurf, reason: Its conversations are encrypted; we delete them in the editor.}
