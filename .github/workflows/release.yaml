name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  TAG: ${{ github.ref_name }}
  REGISTRY: ghcr.io/${{ github.repository_owner }}

jobs:
  test:
    uses: ./.github/workflows/test.yaml
    with:
      targets: test-all

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:13
      options: --privileged --cgroupns=host --init
      # buildah cannot keep layers on the container's own overlayfs.
      volumes: [/var/lib/containers]
    steps:
      - name: Prepare the container
        run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl git make
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: anchore/sbom-action/download-syft@v0
      - run: make release-check
      - run: make release-image
        env:
          # This label links the package to the repository.
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
          REVISION: ${{ github.sha }}
      - run: make release-smoke
      - run: make release-files
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: target/release/
          if-no-files-found: error

  # The only job that may write. It builds nothing, and the runner has skopeo, helm and gh.
  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: target/release
      - name: Log in to the registry
        run: |
          echo "$GH_TOKEN" | skopeo login --username "$GITHUB_ACTOR" --password-stdin "${REGISTRY%%/*}"
          echo "$GH_TOKEN" | helm registry login --username "$GITHUB_ACTOR" --password-stdin "${REGISTRY%%/*}"
      - run: scripts/publish.sh target/release
      - run: gh release create "$TAG" --verify-tag --generate-notes --prerelease="$PRERELEASE" target/release/*
        env:
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
