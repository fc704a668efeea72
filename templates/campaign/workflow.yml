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

  # The players' site. To switch it on, in the repository's Settings choose Pages > Source > GitHub Actions,
  # and under Secrets and variables > Actions add the variable PUBLISH_SITE with the value true.
  publish:
    if: ${{ vars.PUBLISH_SITE == 'true' && github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch) }}
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install vdesign
        run: pip install "${VDESIGN_SOURCE:?fill it in at the top of this workflow}"
      - name: Write the site
        run: vdesign site . -o "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ runner.temp }}/site
      - id: deployment
        uses: actions/deploy-pages@v4
