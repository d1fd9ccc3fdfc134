# The Cardano ledger specification, IntersectMBO/formal-ledger-specifications. Agda runs inside
# Nix's builder, out of agentkit's sight, so coverage is unknown.
version: 1
name: formal-ledger
extends: agda
markers: [formal-ledger.agda-lib]
priority: 100
commands:
  build: nix build
inert: [CODEOWNERS, NOTICE, build-tools/static/mkdocs]
outputs: [result*, outputs*, dist]
# Libraries of their own, which `nix build` does not check.
exclude: [formal-ledger-test, cardano-interface]
