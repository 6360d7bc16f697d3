name: Resume conformance
description: Kill agent frameworks mid-run, publish the conformance matrix, and fail on a regression.

inputs:
  targets:
    description: Targets to run, separated by spaces. By default, those of every installed framework.
    default: ""
  extras:
    description: Frameworks to install, as extras separated by commas. By default, none.
    default: ""
  constraints:
    description: A pip constraints file for the installation.
    default: ""
  baseline:
    description: A baseline file. Any change for the worse fails the step.
    default: ""
  args:
    description: More arguments for `resume-conformance run`, separated by spaces and not quoted.
    default: ""
  out:
    description: The folder for the report.
    default: resume-report
  artifact:
    description: The name under which to upload the report. Empty for no upload.
    default: resume-report

outputs:
  status:
    description: The exit status. 0 fine, 1 a gate failed, 2 wrong usage, 3 a trial ended in error.
    value: ${{ steps.run.outputs.status }}

# Inputs reach the scripts as variables, so that the shell never reads them as code.
runs:
  using: composite
  steps:
    - name: Install into the job's Python
      shell: bash
      env:
        PACKAGE: ${{ github.action_path }}
        EXTRAS: ${{ inputs.extras }}
        CONSTRAINTS: ${{ inputs.constraints }}
      run: python -m pip install ${CONSTRAINTS:+-c "$CONSTRAINTS"} "$PACKAGE${EXTRAS:+[$EXTRAS]}"

    - name: Run the trials
      id: run
      shell: bash
      env:
        TARGETS: ${{ inputs.targets }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: |
        set -o noglob
        arguments=(--out "$OUT")
        for target in $TARGETS; do arguments+=(--target "$target"); done
        for argument in $ARGS; do arguments+=("$argument"); done
        if [ -n "$BASELINE" ]; then arguments+=(--baseline "$BASELINE"); fi

        # The log quotes frameworks, whose words must not be taken for workflow commands.
        token=$(python -c "import secrets; print(secrets.token_hex())")
        started=$(mktemp)
        status=0
        echo "::stop-commands::$token"
        resume-conformance run "${arguments[@]}" || status=$?
        echo "::$token::"
        echo "status=$status" >> "$GITHUB_OUTPUT"

        # A report that an earlier run left behind is not this run's.
        if [ "$OUT/results.json" -nt "$started" ]; then
          echo "reported=true" >> "$GITHUB_OUTPUT"
          cat "$OUT/matrix.md" >> "$GITHUB_STEP_SUMMARY"
          python -m resume_conformance.reports.annotations "$OUT" ${BASELINE:+"$BASELINE"} || true
        fi
        rm "$started"

    - name: Upload the report
      if: steps.run.outputs.reported == 'true' && inputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}

    - name: Pass on the exit status
      if: steps.run.outputs.status != '0'
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.status }}
      run: |
        echo "::error title=Resume conformance::Exit status $STATUS. The end of the log says why."
        exit "$STATUS"
