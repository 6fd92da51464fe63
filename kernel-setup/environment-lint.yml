# The linters that make lint runs.
channels:
  - conda-forge
dependencies:
  - golangci-lint=2.12.2
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=2.3.0
  - typescript=5.9.3
  - biome=2.4.10
