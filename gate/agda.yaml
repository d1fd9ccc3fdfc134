# Any Agda library. The command is the Makefile's `check` target, or else Agda on `Everything`.
name: agda
checker: agda
markers: ["*.agda-lib"]
priority: 10
inert:
  - "README.md"
  - "AGENTS.md"
  - "CLAUDE.md"
  - ".mcp.json"
  - ".agents/*"
  - ".claude/*"
  - ".codex/*"
  - "docs/adr/*"
