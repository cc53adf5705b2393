name: symverify
description: Check the steps of lecture notes and derivations, and annotate the slips.

inputs:
  paths:
    description: Files and folders to check, one on each line. By default those of the settings, or the whole folder.
    default: ""
  args:
    description: Further options of `symverify check`, separated by spaces.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  python-version:
    description: The Python that runs symverify.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/symverify-cache
        key: symverify-${{ runner.os }}-${{ github.sha }}
        restore-keys: symverify-${{ runner.os }}-

    - name: Install symverify
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/symverify"
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/symverify/$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH"

    # The inputs travel in variables, so that the shell never reads them as code.
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        set -f
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$INPUT_PATHS"
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/symverify/$scripts/symverify" check --format github \
          --cache-dir "$RUNNER_TEMP/symverify-cache" $INPUT_ARGS -- "${paths[@]}"
