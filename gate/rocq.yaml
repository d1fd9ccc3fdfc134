# A Rocq or Coq development. The command is the Makefile's `check` target, or else its build.
version: 1
name: rocq
checker: rocq
markers: [_CoqProject, _RocqProject, theories/*.v]
priority: 11
fallbacks:
  Makefile: make
  dune-project: dune build
  _RocqProject: rocq makefile -f {} -o RocqMakefile && make -f RocqMakefile
  _CoqProject: coq_makefile -f {} -o CoqMakefile && make -f CoqMakefile
# Prose and agent configuration. A file that a checker reads is never inert, whatever matches it.
inert: ["*.md", LICENSE*, .github, .pre-commit-config.yaml, agentkit.lock,
        .mcp.json, opencode.json*, .agents, .claude, .codex, .gemini, .opencode]
outputs: [_build, "*.vo", "*.vok", "*.vos", "*.glob", "*.aux", "*.d", "*.cache", "*.log",
          CoqMakefile*, RocqMakefile*, Makefile.coq*, Makefile.conf]
locks: [flake.lock, "*.opam.locked"]
