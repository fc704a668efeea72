name: Campaign

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          path: specs/campaign
          enforce: specs/campaign/house/rules.wpn
          strict: true
          locked: true
