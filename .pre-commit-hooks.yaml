- id: agentkit-gate
  name: agentkit gate
  description: Run the whole-library gate on exactly the tree that will be committed.
  entry: agentkit hook commit
  language: python
  # Without this, a commit that only deletes files skips the gate.
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  # The names that pre-commit knows before 3.2 too.
  stages: [commit, merge-commit]
- id: agentkit-report-check
  name: agentkit report check
  description: Check the field reports in a commit against the runs that they cite.
  entry: agentkit hook reports
  language: python
  # Without this, a commit that only deletes a cited run skips the check.
  always_run: true
  files: (^|/)(field-)?reports/(?!pages/)(.+/)?(\d{4}\D?\d\d\D?\d\d[^/]*\.(md|markdown)|runs/[^/]+\.json)$
  require_serial: true
  stages: [commit]
