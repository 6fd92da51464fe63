version: "2"
run:
  timeout: 10m
linters:
  default: standard
  enable:
    - lll
  settings:
    lll:
      line-length: 140
      tab-width: 4
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
