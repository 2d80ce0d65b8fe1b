name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      targets:
        description: What to make, in this order
        type: string
        required: true

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # make installs all that it needs, as root on Debian. The local cluster creates namespaces and cgroups.
    container:
      image: debian:13
      options: --privileged --cgroupns=host --init
    steps:
      - name: Prepare the container
        run: |
          apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The compatibility checks build the last release from the history.
          fetch-depth: 0
      - uses: actions/cache@v5
        with:
          path: |
            /root/.m2/repository
            ~/.cache/sandglass
          key: tools-${{ hashFiles('pins.txt', 'scripts/build-pinned.sh', 'operator/python/requirements-dev.txt', 'pom.xml', '*/pom.xml', 'operator/*/pom.xml') }}
      - run: for target in $TARGETS; do make "$target"; done
        env:
          TARGETS: ${{ inputs.targets || 'test' }}
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-reports
          path: |
            pins.txt
            devtool/target/*-reports/
            e2e/target/*-reports/
            e2e/target/clusters/*/log/
            operator/*/target/*-reports/
