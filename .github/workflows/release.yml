# Builds a wheel and a plain archive for each platform, and keeps them with the run. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, native: true }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, native: true }
          - { runner: macos-15, target: aarch64-apple-darwin, native: true }
          - { runner: macos-15, target: x86_64-apple-darwin, native: false }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: rustup target add "$TARGET"
      - run: pip install 'maturin[zig]>=1.8,<2'
      - name: Build the wheel, for distributions as old as glibc 2.28
        if: runner.os == 'Linux'
        run: maturin build --profile dist --target "$TARGET" --zig --compatibility manylinux_2_28 --out dist
      - name: Build the wheel
        if: runner.os == 'macOS'
        run: maturin build --profile dist --target "$TARGET" --out dist
      - name: Pack the same binary as an archive
        run: |
          mkdir "judge-$TARGET"
          cp -R "target/$TARGET/dist/judge" README.md docs "judge-$TARGET"
          tar -czf "dist/judge-$TARGET.tar.gz" "judge-$TARGET"
      - name: Install the wheel, and judge with it
        if: matrix.native
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index dist/*.whl
          "$RUNNER_TEMP/venv/bin/judge" init "$RUNNER_TEMP/demo"
          cd "$RUNNER_TEMP/demo" && "$RUNNER_TEMP/venv/bin/judge"
      - uses: actions/upload-artifact@v7
        with:
          name: judge-${{ matrix.target }}
          path: dist
