name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: fewest-linux-x86_64, suffix: "" }
          - { os: windows-latest, name: fewest-windows-x86_64, suffix: .exe }
          - { os: macos-latest, name: fewest-macos-arm64, suffix: "" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal
      - name: Build the wheel and the program
        run: |
          pip install "maturin>=1.9.4,<2"
          maturin build --locked --release --out dist
          cargo build --locked --release
          echo "5 17" | target/release/fewest judge 1697 | grep 4
          tar -czf "dist/${{ matrix.name }}.tar.gz" LICENSE-MIT LICENSE-APACHE -C target/release "fewest${{ matrix.suffix }}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: fewest-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}

  page:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: scripts/page --build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web/dist
      - id: deploy
        uses: actions/deploy-pages@v4
