name: symverify
description: Check the steps of lecture notes and derivations, and annotate the slips.

inputs:
  paths:
    description: Files and folders to check, one on each line. By default those of the settings, or the whole folder.
    default: ""
  args:
    description: Further options of `symverify check`, separated by spaces.
    default: ""
  changes-only:
    description: On a pull request, report only what it did to its base branch. Other events get the whole check.
    default: "false"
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
        INPUT_CHANGES_ONLY: ${{ inputs.changes-only }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        set -f
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$INPUT_PATHS"
        since=()
        if [ "$INPUT_CHANGES_ONLY" = true ] && [ -n "$BASE" ]; then
          # A pull request is checked out as a merge into the tip of its base, which may be newer than the event says.
          parents=($(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p'))
          if [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ] && [ "${#parents[@]}" = 2 ]; then BASE=${parents[0]}; fi
          git cat-file -e "$BASE" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE"
          since=(--since "$BASE")
        fi
        scripts=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
        "$RUNNER_TEMP/symverify/$scripts/symverify" check --format github \
          --cache-dir "$RUNNER_TEMP/symverify-cache" "${since[@]}" $INPUT_ARGS -- "${paths[@]}"
