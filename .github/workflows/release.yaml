# Pushing a tag such as v0.1.0 makes a draft release. Nothing is public until someone publishes that.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      # The oldest release that Postern builds on. The tarball needs a glibc as new as this one's.
      BASE: debian:12-slim
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: |
          version=${GITHUB_REF_NAME#v}
          grep --fixed-strings "project(Postern VERSION $version " CMakeLists.txt
          grep --fixed-strings --line-regexp "version: $version" deploy/helm/postern/Chart.yaml
          grep --fixed-strings --line-regexp "appVersion: $version" deploy/helm/postern/Chart.yaml
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - name: Build and check the Debian package and the tarball
        run: |
          docker run --rm --init --volume "$PWD:/src" --workdir /src "$BASE" \
            sh -c 'scripts/install-deps run && scripts/check-package'
          mkdir dist
          cp build/package/*.deb build/package/*.tar.gz dist
      - name: Build the image from that package
        run: |
          docker build --file deploy/Dockerfile --tag "postern:$VERSION" \
            --build-arg BASE --build-arg "PACKAGE=dist/postern_${VERSION}_amd64.deb" .
          test "$(docker run --rm "postern:$VERSION" postern --version)" = "$VERSION"
          docker save "postern:$VERSION" | gzip >"dist/postern-$VERSION-image.tar.gz"
      - name: Package the chart
        run: helm package deploy/helm/postern --destination dist
      - name: List the checksums
        working-directory: dist
        run: sha256sum postern* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist

  # Apart, so that nothing that the build runs holds a token that can write.
  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
