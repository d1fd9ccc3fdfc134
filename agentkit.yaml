# agentkit's own record. Its reports are about the example libraries and about agda-algebras.
version: 1
gate:
  profile: command
  commands:
    check: make lint test
  exclude: [examples, skills, tests]
adrs:
  others:
    peano: examples/peano/docs/adr
site:
  title: agentkit
