name: autopr
description: Turns a pushed branch or a labelled issue into a pull request, in jobs with separate tokens.
branding:
  icon: git-pull-request
  color: green

inputs:
  phase:
    description: "`gate` admits a label or a comment, `generate` writes the proposal, and `create` publishes it."
    required: true
  token:
    description: Read-only for `generate`. The other phases write with it.
    default: ${{ github.token }}
  proposal:
    description: The proposal's folder. The default is `autopr-proposal` in the runner's temporary folder.
  base:
    description: The branch to go into. Give both phases the same value.
  template:
    description: A template file to use in place of the repository's own. Give both phases the same value.
  provider:
    description: openai, anthropic, openrouter or ollama.
  base-url:
    description: Any OpenAI-compatible endpoint.
  model:
    description: The model's name.
  api-key:
    description: The model's key. Give it to `generate` only.
  test-command:
    description: Runs the tests of a fix. The default is to detect it.
  draft:
    description: "`true` opens a new pull request as a draft."
  labels:
    description: Labels, separated by commas or lines.
  reviewers:
    description: Logins, or teams as `org/team`.
  assignees:
    description: Logins.

outputs:
  outcome:
    description: proposed, nothing, unsure, out_of_budget or failed; from `gate`, admitted or refused.
    value: ${{ steps.run.outputs.outcome }}
  operation:
    description: From `create`; created, updated, unchanged or skipped.
    value: ${{ steps.run.outputs.operation }}
  number:
    description: From `create`; the pull request's number.
    value: ${{ steps.run.outputs.number }}
  url:
    description: From `create`; the pull request's address.
    value: ${{ steps.run.outputs.url }}

runs:
  using: composite
  steps:
    # Sees no secret. -I keeps the workspace's files from standing in for Python's own modules.
    - name: Install autopr
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}
        # The phases that can write do not even get a model's client.
        LOCK: ${{ inputs.phase == 'generate' && 'requirements.txt' || 'requirements-create.txt' }}
      run: |
        venv="$RUNNER_TEMP/autopr-venv"
        if ! cmp -s "$SOURCE/$LOCK" "$venv/requirements.txt"; then
          for python in python3 /usr/bin/python3 python3.{14,13,12,11} ""; do
            "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
          done
          if [ -z "$python" ]; then
            echo "::error title=autopr::No Python 3.11 or newer with venv was found. Add actions/setup-python before this step."
            exit 1
          fi
          # The interpreter's own pip saves seconds, where it is new enough to fill another environment.
          pip=("$python" -I -m pip --python "$venv/bin/python")
          "$python" -I -m venv --clear --without-pip "$venv"
          if ! "${pip[@]}" --version >/dev/null 2>&1; then
            "$venv/bin/python" -I -m ensurepip >/dev/null
            pip=("$venv/bin/python" -I -m pip)
          fi
          "${pip[@]}" install --quiet --disable-pip-version-check --no-compile \
            --require-hashes --no-deps --only-binary :all: -r "$SOURCE/$LOCK"
          cp "$SOURCE/$LOCK" "$venv/requirements.txt"
        fi
        echo "$SOURCE/src" >"$(echo "$venv"/lib/python*/site-packages)/autopr.pth"

    # Only a throwaway runner is changed. autopr probes the sandbox again, and runs nothing if that fails.
    - name: Install the sandbox
      if: inputs.phase == 'generate' && (github.event.issue || github.event.inputs.issue)
      continue-on-error: true
      shell: bash
      run: |
        [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ -z "${ACT:-}" ] || exit 0
        command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap; }
        probe() { bwrap --unshare-all --ro-bind / / true; }
        probe || { sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 && probe; }

    - name: Run autopr
      id: run
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        AUTOPR_INPUT_PHASE: ${{ inputs.phase }}
        AUTOPR_INPUT_PROPOSAL: ${{ inputs.proposal }}
        AUTOPR_INPUT_BASE: ${{ inputs.base }}
        AUTOPR_INPUT_TEMPLATE: ${{ inputs.template }}
        AUTOPR_INPUT_PROVIDER: ${{ inputs.provider }}
        AUTOPR_INPUT_BASE_URL: ${{ inputs.base-url }}
        AUTOPR_INPUT_MODEL: ${{ inputs.model }}
        AUTOPR_INPUT_API_KEY: ${{ inputs.api-key }}
        AUTOPR_INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        AUTOPR_INPUT_DRAFT: ${{ inputs.draft }}
        AUTOPR_INPUT_LABELS: ${{ inputs.labels }}
        AUTOPR_INPUT_REVIEWERS: ${{ inputs.reviewers }}
        AUTOPR_INPUT_ASSIGNEES: ${{ inputs.assignees }}
      run: |
        exec "$RUNNER_TEMP/autopr-venv/bin/python" -I -m entrypoints.action
