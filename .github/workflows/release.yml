# A tag such as v0.1.0 builds everything and attaches it to a draft release.
# A run started by hand only builds, and leaves the files as its artifacts.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
          rust-toolchain: stable
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist
          if-no-files-found: error

  # Each is built on its own processor, so that it can be run there.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, python: x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, python: arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, python: x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, python: arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, python: x64 }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc, python: arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          architecture: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: stable
      - name: Install the wheel and run it
        run: |
          python -m pip install dist/*.whl
          python -c "import boltzkit; assert boltzkit.solve('examples/petersen').objective == 12"
          python -m boltzkit solve examples/roster.lp --sweeps 100 -o roster.json
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The containers have glibc 2.28, so the command also runs on older clusters.
          - runner: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_x86_64
          - runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_aarch64
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: boltzkit-${{ matrix.target }}
      # Windows does not come with the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
        with:
          target: ${{ matrix.target }}
      - name: Build
        run: |
          cargo install --locked --no-track --path crates/boltzkit-cli --target "$TARGET" --root target/installed
          mkdir dist "$NAME"
          cp -R target/installed/bin/* README.md LICENSE-MIT LICENSE-APACHE docs examples "$NAME"
      - name: Run it
        run: |
          "$NAME/boltzkit" solve examples/petersen -o cut.json
          "$NAME/boltzkit" evaluate examples/petersen cut.json | grep 'objective  12'
      - name: Pack
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  # The one job that may write runs none of the project's code.
  release:
    if: github.event_name == 'push'
    needs: [sdist, wheel, binary]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Attach the files to a draft release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum boltzkit* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
