# CI for each gfx target, on runners without a GPU, for a repository that holds this folder's files.
# In both places, write the owner of the Andesite that you use for OWNER, and its release's tag.
name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: gfx942, sanitizer: none }
          - { target: gfx1100, sanitizer: none }
          - { target: gfx1201, sanitizer: none }
          - { target: gfx942, sanitizer: ASAN }
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/andesite/.github/actions/setup@v0.1.0
        with:
          from: https://github.com/OWNER/andesite/releases/download/v0.1.0
          toolchain: auto
      - run: cmake -B build -G Ninja -DGPU_TARGETS=${{ matrix.target }} -DANDESITE_SANITIZER=${{ matrix.sanitizer }}
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error
