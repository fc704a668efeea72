name: vdesign check
description: Check GURPS weapon designs and house rules, and annotate each problem.

inputs:
  path:
    description: The file or folder to check.
    default: "."
  enforce:
    description: A file of house rules to which every design is held.
    default: ""
  strict:
    description: Whether warnings fail too, true or false.
    default: "false"
  locked:
    description: Whether every design must be in a vdesign.lock, true or false.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install vdesign
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the catalog's own files from being imported in place of pip or venv.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/vdesign"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/vdesign" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        CATALOG: ${{ inputs.path }}
        ENFORCE: ${{ inputs.enforce }}
        STRICT: ${{ inputs.strict }}
        LOCKED: ${{ inputs.locked }}
      run: |
        options=(--format github)
        if [ -n "$ENFORCE" ]; then options+=(--enforce "$ENFORCE"); fi
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        if [ "$LOCKED" = true ]; then options+=(--locked); fi
        PATH="$RUNNER_TEMP/vdesign/bin:$RUNNER_TEMP/vdesign/Scripts:$PATH"
        vdesign check "${options[@]}" -- "$CATALOG"
