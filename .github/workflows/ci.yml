name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  executable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno install --frozen
      - run: deno task compile
      - run: deno task test:binary
        env:
          CARRYOVER_TEST_EXECUTABLE: dist/carryover${{ runner.os == 'Windows' && '.exe' || '' }}

  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 100
    # Ubuntu's Chromium is a snap, Wine comes from Debian's mirror, and the tests make namespaces
    # and mounts.
    container:
      image: node:20-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: chown -R root .
      - run: .ci/run
