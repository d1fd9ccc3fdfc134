site_name: agentkit
strict: true
use_directory_urls: false

nav:
  - Manual:
      - Overview: index.md
      - start.md
      - glossary.md
      - Set up:
          - guides/install.md
          - guides/private.md
          - guides/moving.md
          - guides/skills.md
          - guides/own-skills.md
          - guides/agent-hooks.md
      - Find and prove:
          - guides/search.md
          - guides/prove.md
          - guides/server.md
          - guides/narya.md
          - guides/remote.md
      - Check the work:
          - guides/gate.md
          - guides/commits.md
          - receipts.md
          - guides/review.md
          - guides/sharing.md
      - Report and publish:
          - guides/calls.md
          - guides/reports.md
          - guides/site.md
          - guides/record.md
      - Measure and export:
          - guides/bench.md
          - guides/bench-agents.md
          - guides/corpus.md
      - Projects:
          - projects/agda-algebras.md
          - projects/formal-ledger.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/rules.md
      - reference/formats.md
      - By part:
          - Install: reference/install.md
          - Skills and hooks: reference/skills.md
          - Index and corpus: reference/library-index.md
          - Search: reference/search.md
          - Proof search: reference/prove.md
          - The Agda server: reference/server.md
          - Narya's tools: reference/narya.md
          - Narya's index: reference/narya-index.md
          - Gate: reference/gate.md
          - Review: reference/review.md
          - Calls: reference/calls.md
          - Reports: reference/reports.md
          - Site: reference/site.md
          - Suites and the judge: reference/bench.md
          - Solvers and results: reference/bench-results.md
      - About agentkit:
          - benchmarks.md
          - architecture.md
  - Record:
      - Overview: record/index.md
      - Reports: record/reports/index.md
      - Runs: record/runs/index.md
      - Decisions: record/adrs/index.md
not_in_nav: /record/

hooks:
  - scripts/mkdocs_record.py

plugins:
  - search:
      separator: '[\s\-,:!?=\[\]()`/]+|\.(?!\d)|&\w+;|;'
      pipeline: []
  - offline
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
validation:
  anchors: warn

extra:
  generator: false
  polyfills:
    - record/assets/iframe-worker.js
extra_css:
  - record/assets/theme.css
extra_javascript:
  - record/assets/theme.js

theme:
  name: material
  font: false
  logo: record/assets/mark.svg
  favicon: record/assets/mark.svg
  features:
    - navigation.tabs
    - navigation.sections
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light mode }
