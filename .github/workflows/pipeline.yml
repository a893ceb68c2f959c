# Plan, build the host part once, build each family, test the packages, publish, and judge.
# `forge ci plan` makes every matrix, and each entry is one forge command. See docs/ci.md.
name: Pipeline

on:
  workflow_call:
    secrets:
      CCACHE_REMOTE_STORAGE:
        description: The address of a shared store for ccache
        required: false

permissions:
  contents: read

env:
  ANDESITE_EXTERNAL: ${{ vars.ANDESITE_EXTERNAL }}
  ANDESITE_MAINTAINER: ${{ vars.ANDESITE_MAINTAINER }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      host: ${{ steps.plan.outputs.host }}
      checks: ${{ steps.plan.outputs.checks }}
      families: ${{ steps.plan.outputs.families }}
      tests: ${{ steps.plan.outputs.tests }}
      publish: ${{ steps.plan.outputs.publish }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
          fetch-depth: 0
      - run: ./build_tools/forge ci plan
        id: plan
        env:
          ANDESITE_GPU_RUNNERS: ${{ vars.ANDESITE_GPU_RUNNERS }}
      - uses: actions/upload-artifact@v4
        with:
          name: results-plan
          path: artifacts/results-plan
          if-no-files-found: error
          overwrite: true

  host:
    name: ${{ matrix.name }}
    needs: plan
    if: needs.plan.outputs.host != ''
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.host) }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: .cache/ccache
          key: ccache/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ccache/${{ matrix.name }}/
      - run: ./build_tools/forge ci job
        env:
          ANDESITE_JOB: ${{ toJSON(matrix) }}
          CCACHE_REMOTE_STORAGE: ${{ secrets.CCACHE_REMOTE_STORAGE }}
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .cache/ccache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.name }}
          path: dist
          if-no-files-found: error
          overwrite: true
          retention-days: 7
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.name }}
          path: artifacts/results-${{ matrix.name }}
          if-no-files-found: error
          overwrite: true

  # The linters, and the tests that need the checkout or a compiler.
  checks:
    name: ${{ matrix.name }}
    needs: plan
    if: needs.plan.outputs.checks != ''
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.checks) }}
    runs-on: ubuntu-latest
    # Debian 12 with git and Python. The tests with hipcc, rocPRIM and rocRAND need its packages.
    container:
      image: buildpack-deps:bookworm-scm
      options: --init
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: |
            .cache/ccache
            ~/.cache/andesite/clang-tidy
          key: ccache/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ccache/${{ matrix.name }}/
      - run: ./build_tools/forge ci job
        env:
          ANDESITE_JOB: ${{ toJSON(matrix) }}
          CCACHE_REMOTE_STORAGE: ${{ secrets.CCACHE_REMOTE_STORAGE }}
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: |
            .cache/ccache
            ~/.cache/andesite/clang-tidy
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.name }}
          path: artifacts/results-${{ matrix.name }}
          if-no-files-found: error
          overwrite: true

  families:
    name: ${{ matrix.name }}
    needs: [plan, host]
    if: needs.plan.outputs.families != ''
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.families) }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: .cache/ccache
          key: ccache/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ccache/${{ matrix.name }}/
      - uses: actions/download-artifact@v4
        with:
          name: packages-${{ matrix.host }}
          path: artifacts/packages-${{ matrix.host }}
      - run: ./build_tools/forge ci job
        env:
          ANDESITE_JOB: ${{ toJSON(matrix) }}
          CCACHE_REMOTE_STORAGE: ${{ secrets.CCACHE_REMOTE_STORAGE }}
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .cache/ccache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.name }}
          path: dist
          if-no-files-found: error
          overwrite: true
          retention-days: 7
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.name }}
          path: artifacts/results-${{ matrix.name }}
          if-no-files-found: error
          overwrite: true

  # These run even if a family did not build, so that it does not hide the results of the others.
  tests:
    name: ${{ matrix.name }}
    needs: [plan, host, families]
    if: ${{ !cancelled() && needs.host.result == 'success' }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.tests) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          name: packages-${{ matrix.host }}
          path: artifacts/packages-${{ matrix.host }}
      - uses: actions/download-artifact@v4
        with:
          name: packages-${{ matrix.family }}
          path: artifacts/packages-${{ matrix.family }}
      - run: ./build_tools/forge ci job
        env:
          ANDESITE_JOB: ${{ toJSON(matrix) }}
          TEST_TYPE: ${{ matrix.tier }}
          SHARD_INDEX: ${{ matrix.shard }}
          TOTAL_SHARDS: ${{ matrix.shards }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.name }}
          path: artifacts/results-${{ matrix.name }}
          if-no-files-found: error
          overwrite: true

  publish:
    name: ${{ matrix.name }}
    needs: [plan, checks, families, tests]
    if: needs.plan.outputs.publish != ''
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.publish) }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: artifacts
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          path: artifacts
      - run: ./build_tools/forge ci job
        env:
          ANDESITE_JOB: ${{ toJSON(matrix) }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error
          overwrite: true
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-publish
          path: artifacts/results-publish
          if-no-files-found: error
          overwrite: true

  # The required check. GitHub counts a skipped job as a success, so this goes by the result files.
  gate:
    needs: [plan, host, checks, families, tests, publish]
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: artifacts
      - run: ./build_tools/forge ci gate
        env:
          ANDESITE_JOB_RESULTS: ${{ join(needs.*.result, ' ') }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
          if-no-files-found: error
          overwrite: true
