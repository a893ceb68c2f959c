name: Set up Andesite's simulator
description: Installs andesite-sim and the CMake package, to test HIP code for each gfx target without a GPU

inputs:
  from:
    description: A release's URL or a folder, which has index.json. For several, one a line
    required: true
  prefix:
    description: Where to install. By default a folder below RUNNER_TEMP
    default: ""
  targets:
    description: Targets and families whose kernel packs to install too, for users of libandesite
    default: ""
  toolchain:
    description: Where missing compilers and build tools come from. One of none, auto, system and conda
    default: none

outputs:
  prefix:
    description: The installation's folder
    value: ${{ steps.install.outputs.prefix }}
  version:
    description: The version that was installed
    value: ${{ steps.install.outputs.version }}

runs:
  using: composite
  steps:
    # The inputs never reach a shell.
    - id: install
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/../../../build_tools/forge" ci action
      env:
        ANDESITE_INPUT_FROM: ${{ inputs.from }}
        ANDESITE_INPUT_PREFIX: ${{ inputs.prefix }}
        ANDESITE_INPUT_TARGETS: ${{ inputs.targets }}
        ANDESITE_INPUT_TOOLCHAIN: ${{ inputs.toolchain }}
