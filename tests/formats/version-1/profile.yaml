# ualib/agda-algebras. `check` leaves out the lattice certificates, which have their own gate.
version: 1
name: agda-algebras
extends: agda
markers: [agda-algebras.agda-lib]
priority: 100
launcher: nix develop --command
commands:
  check: make check
  check-certificates: make check-certificates
inert: [docs, admin, mkdocs.yml, CITATION.cff, NOTICE]
outputs: [src/Everything*.agda, .agda, .agda-html, html]
