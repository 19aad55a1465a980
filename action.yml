name: tfmod
description: Check that code runs on today's TensorFlow and Keras with the same numbers.
branding:
  icon: check-circle
  color: orange
inputs:
  args:
    description: Paths and options for `tfmod check`, separated by spaces or line ends.
    default: "."
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        ARGS: ${{ inputs.args }}
      run: |
        "$PYTHON" -m pip install --quiet --target "$RUNNER_TEMP/tfmod" "$GITHUB_ACTION_PATH"
        read -rd '' -a words <<< "$ARGS" || true  # It reports the end of the text as a failure.
        PYTHONPATH="$RUNNER_TEMP/tfmod" "$PYTHON" "$GITHUB_ACTION_PATH/cli.py" check --format github "${words[@]}"
