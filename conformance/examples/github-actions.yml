# Copy this to .github/workflows/ in your own repository, and name your candidate in the last steps.
name: conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  labelspec:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # The repository variable holds a wheel's path or a git+ URL. Pin it to a commit.
      - run: python -m pip install "$LABELSPEC"
        env:
          LABELSPEC: ${{ vars.LABELSPEC }}
      # Create the baseline once, by adding --update-baseline, and commit it.
      - run: >-
          labelspec check --jobs 2 --baseline labelspec-baseline.json
          --junit results/junit.xml --html results/report.html --save results
          -- python solver.py
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: labelspec
          path: results
