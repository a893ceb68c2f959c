name: CI

on:
  # No `paths:` filter, which would leave the required check pending. The plan does that work.
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      targets:
        description: Targets and families, such as "gfx94X gfx1201" or "all"; empty for the common ones
        type: string
      tier:
        description: Tier of tests
        type: choice
        options: [quick, standard, comprehensive, full]
      sanitizer:
        description: Sanitizer lanes to add
        type: choice
        options: [none, ASAN, HOST_ASAN]
      projects:
        description: Subprojects to test; empty for all
        type: string

permissions:
  contents: read

# A push tests only what it changed, so no push may replace another.
concurrency:
  group: ci-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  pipeline:
    uses: ./.github/workflows/pipeline.yml
    secrets:
      CCACHE_REMOTE_STORAGE: ${{ secrets.CCACHE_REMOTE_STORAGE }}
