# A tag such as v0.1.0 builds a binary for each platform, tries it on the sample, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - name: Build
        run: |
          rustup toolchain install 1.100.1 --profile minimal --target "$TARGET"
          cargo +1.100.1 install --locked --path crates/hone --target "$TARGET" --root built
      - name: Rename a symbol in the sample
        run: |
          built/bin/hone rename Order.Total Subtotal --commit --solution samples/shop/Shop.slnx
          dotnet build samples/shop
      - name: Pack
        run: |
          mkdir dist
          cp LICENSE built/bin
          cd built/bin
          if [[ $TARGET == *windows* ]]; then
            7z a "../../dist/hone-$TARGET.zip" hone.exe LICENSE
          else
            tar czf "../../dist/hone-$TARGET.tar.gz" hone LICENSE
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum hone-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes hone-* SHA256SUMS
