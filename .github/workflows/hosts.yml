name: Newest hosts

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hosts:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the network namespace that the hosts run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: deno install --frozen
      - run: deno task test:hosts --latest
