name: triton-compat
description: Run your pytest suites on many Triton releases, and keep the report as an artifact.

inputs:
  config:
    description: The path of matrix.yaml.
    default: matrix.yaml
  mode:
    description: "`cpu` or `gpu`. There is no `auto`, so that a broken driver fails the job."
    default: cpu
  engine:
    description: "`venv`, `docker` or `current`."
    default: venv
  artifact:
    description: The name of the artifact that holds the report.
    default: compat-report
  run:
    description: "`false` only puts the `triton-compat` command on the PATH."
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install triton-compat
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Only the command goes on the PATH, so that the job keeps its own Python.
      run: | # zizmor: ignore[github-env] the path is the runner's own
        "$PYTHON" -m venv --clear "$RUNNER_TEMP/triton-compat"
        "$RUNNER_TEMP/triton-compat/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        mkdir "$RUNNER_TEMP/triton-compat/command"
        ln -s ../bin/triton-compat "$RUNNER_TEMP/triton-compat/command"
        echo "$RUNNER_TEMP/triton-compat/command" >> "$GITHUB_PATH"
    - name: Run the matrix
      if: inputs.run == 'true'
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        MODE: ${{ inputs.mode }}
        ENGINE: ${{ inputs.engine }}
      run: triton-compat run --config="$CONFIG" --mode="$MODE" --engine="$ENGINE"
    - if: always() && inputs.run == 'true'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: compat-report
