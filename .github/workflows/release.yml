name: Nightly and release

on:
  schedule:
    - cron: "17 2 * * *"
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  pipeline:
    uses: ./.github/workflows/pipeline.yml
    secrets:
      CCACHE_REMOTE_STORAGE: ${{ secrets.CCACHE_REMOTE_STORAGE }}

  release:
    needs: pipeline
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: results-plan
          path: artifacts/results-plan
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - run: ./build_tools/forge ci release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
