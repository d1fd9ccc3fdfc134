version: 1
gate:
  profile: profile.yaml
  launcher: nix develop --command
  commands:
    check: make check
    certificates: make check-certificates
  timeout: 1800
  strict: true
  expected_failures: [test/fail]
  exclude: [src/Draft.agda]
  inert: [notes]
  sources: [README.md]
  outputs: [src/Everything.agda]
  caches: [vendor/**/*]
  watch: false
reports:
  folder: reports
  visibility: private
  include_content: true
adrs:
  folder: decisions
  others:
    owner/other: ../other/docs/adr
agents:
  clients: [claude, codex, gemini, opencode, other]
  server: agda-mcp --timeout 600
  commit_hook: pre-commit
  skip_skills: [packaging-an-agda-corpus]
hooks:
  enabled: false
  ask_for_gate: false
  ask_for_report: false
server:
  agda: agda-2.8
  timeout: 60
  max_memory_mb: 4096
  idle_timeout: 30
site:
  title: Evidence
  pages: [docs/method.md]
  adrs: true
  instructions: false
  source_url: https://example.org/lib/blob/main
templates: my-templates
