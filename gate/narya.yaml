# A Narya library. The command is the Makefile's `check` target, or else Narya on every file.
version: 1
name: narya
checker: narya
markers: ["*.ny", "*/*.ny", src/*/*.ny]
priority: 9
# Without `-no-reformat`, Narya rewrites the files that it is given.
fallbacks:
  "*.ny": &all find . -name '*.ny' ! -path '*/.*' -print0 | sort -z | xargs -0 narya -no-reformat
  "*/*.ny": *all
  src/*/*.ny: *all
# Prose and agent configuration. A file that a checker reads is never inert, whatever matches it.
inert: ["*.md", LICENSE*, .github, .pre-commit-config.yaml, agentkit.lock,
        .mcp.json, opencode.json*, .agents, .claude, .codex, .gemini, .opencode]
# No `caches`: a compiled file names its imports by absolute path, so it fits no other checkout.
outputs: ["*.nyo", "*.ny.bak.*", "*.log"]
locks: [flake.lock]
