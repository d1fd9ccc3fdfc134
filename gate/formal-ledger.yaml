# The Cardano ledger specification, IntersectMBO/formal-ledger-specifications. In `build`, Agda
# starts cold inside Nix's builder, where coverage is unknown. So commits use the warm `agda`.
version: 1
name: formal-ledger
extends: agda
markers: [formal-ledger.agda-lib]
priority: 100
launcher: nix develop --command
commands:
  build: nix build
  agda: agda src/Ledger.lagda.md
commit: agda
inert: [CODEOWNERS, NOTICE, build-tools/static/mkdocs]
outputs: [result*, outputs*, dist]
# Libraries of their own, and the tests of its custom Agda. `nix build` checks none of them.
exclude: [formal-ledger-test, cardano-interface, build-tools/agda/test]
binary_caches:
  https://cache.iog.io: hydra.iohk.io:f/Ea+s+dFdN+3Y/G+FDgSq+a5NEWhJGzdjvKNGv0/EQ=
skills: [resolving-agda-instances]
instruction: |
  Read `CONTRIBUTING.md` before you edit: it has the style, the `HasX` and `XOf` getter classes, and
  the fences that hide code. Import a new module from its parent, or CI fails, and list a new page
  in the `nav` of `build-tools/static/mkdocs/mkdocs.yml`. A pull request needs an entry in
  `CHANGELOG.md`. This library assumes through module parameters, so report each one that you add.
