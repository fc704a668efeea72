name: Weapons

on: [push, pull_request]

permissions:
  contents: read

env:
  # Where pip gets vdesign: git+https://HOST/PATH@TAG, or the path of a wheel in this repository.
  VDESIGN_SOURCE: ""

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install vdesign
        run: pip install "${VDESIGN_SOURCE:?fill it in at the top of this workflow}"
      - name: Check every weapon
        run: vdesign check . --enforce house/rules.wpn --locked --format github
      - name: Show what the pull request does to the armory
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: |
          if git show HEAD^:vdesign.lock > "$RUNNER_TEMP/base.lock"; then
            vdesign diff . --lock "$RUNNER_TEMP/base.lock" --format md >> "$GITHUB_STEP_SUMMARY"
          fi
