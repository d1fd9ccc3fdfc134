# ualib/agda-algebras. These are the gates that its CI requires.
version: 1
name: agda-algebras
extends: agda
markers: [agda-algebras.agda-lib]
priority: 100
launcher: nix develop --command
commands:
  check: make check
  check-certificates: make check-certificates
  check-links-test: make check-links-test
  check-links: make check-links
covers:
  check-certificates: [src/FLRP/Certificates/SmallLatticeReps]
  check-links-test: []
  check-links: []
# Agda 2.9 about doubles its memory under `-j`, which the Makefile's 6 GB heap has room for.
jobs: 4
inert: [docs, admin, mkdocs.yml, CITATION.cff, NOTICE]
outputs: [src/Everything*.agda, .agda, .agda-html, html]
