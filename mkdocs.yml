site_name: agentkit
strict: true
use_directory_urls: false

nav:
  - Manual:
      - index.md
      - guides/site.md
      - reference/site.md
  - Record:
      - Overview: record/index.md
      - Reports: record/reports/index.md
      - Runs: record/runs/index.md
not_in_nav: /record/

hooks:
  - scripts/mkdocs_record.py

plugins:
  - search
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
