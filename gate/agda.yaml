# Any Agda library. The command is the Makefile's `check` target, or else Agda on `Everything`.
version: 1
name: agda
checker: agda
markers: ["*.agda-lib", "*/*.agda-lib", "*.agda", "*.lagda*", src/*.agda, src/*.lagda*]
priority: 10
fallbacks:
  Everything.agda: agda {}
  Everything.lagda*: agda {}
  "*/Everything.agda": agda {}
  "*/Everything.lagda*": agda {}
# Prose and agent configuration. A file that a checker reads is never inert, whatever matches it.
inert: ["*.md", LICENSE*, .github, .pre-commit-config.yaml, agentkit.lock,
        .mcp.json, opencode.json*, .agents, .claude, .codex, .gemini, .opencode]
outputs: [_build, "*/_build", "*.agdai", "*.log"]
caches: [_build/**/*.agdai, "*/_build/**/*.agdai"]
locks: [flake.lock]
