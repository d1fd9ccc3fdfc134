# A Lean 4 package. The command is the Makefile's `check` target, or else Lake's default build.
version: 1
name: lean
checker: lean
markers: [lakefile.toml, lakefile.lean, lean-toolchain]
priority: 12
fallbacks:
  lakefile.*: lake build
# Prose and agent configuration. A file that a checker reads is never inert, whatever matches it.
inert: ["*.md", LICENSE*, .github, .pre-commit-config.yaml, agentkit.lock,
        .mcp.json, opencode.json*, .agents, .claude, .codex, .gemini, .opencode]
outputs: [.lake, "*/.lake", lake-manifest.json, "*/lake-manifest.json", "*.log"]
caches: [.lake/packages/*, .lake/build]
locks: [lean-toolchain, lake-manifest.json, flake.lock]
exclude: [lakefile.lean]
