# Opens a pull request for every push to an ai/ branch, and for every issue that is labelled autopr.
# Revises a pull request when a maintainer comments /autopr on it.
# Settings: .github/autopr.toml
name: autopr

on:
  # Safe here: the pushed branch is only read as git objects, and none of its code runs.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [autopr push]
    types: [completed]
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      issue:
        description: The number of an issue to solve
      branch:
        description: Or a branch to describe

permissions: {}

jobs:
  # Admits only a sender with write access, and posts the one status comment.
  gate:
    if: >-
      github.event.label.name == 'autopr' || inputs.issue ||
      (github.event.issue.pull_request && startsWith(github.event.comment.body, '/autopr'))
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      issues: write
      pull-requests: write # to comment on one
    outputs:
      outcome: ${{ steps.autopr.outputs.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        id: autopr
        with:
          phase: gate

  # Reads untrusted text, calls the model and runs tests, so it cannot write to GitHub.
  generate:
    needs: gate
    if: >-
      !cancelled() && (
      needs.gate.outputs.outcome == 'admitted' ||
      (github.event_name == 'workflow_dispatch' && !inputs.issue) ||
      (github.event.workflow_run.event == 'push' &&
      github.event.workflow_run.conclusion == 'success' &&
      github.event.workflow_run.head_repository.full_name == github.repository &&
      startsWith(github.event.workflow_run.head_branch, 'ai/')))
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # A place to keep the model key from other jobs. GitHub creates it on the first run.
    environment: autopr-model
    permissions:
      checks: read
      contents: read
      issues: read
      pull-requests: read
    concurrency:
      group: autopr-generate-${{ github.event.workflow_run.head_branch || github.event.issue.number || inputs.issue || inputs.branch }}
      cancel-in-progress: true
    outputs:
      outcome: ${{ steps.autopr.outputs.outcome }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      # For issues, set up what your tests need here, under `if: needs.gate.outputs.outcome == 'admitted'`.
      - uses: ./
        id: autopr
        with:
          phase: generate
          # A branch needs none of these: its text is then written from the commits.
          provider: ${{ vars.AUTOPR_PROVIDER }}
          base-url: ${{ vars.AUTOPR_BASE_URL }}
          model: ${{ vars.AUTOPR_MODEL }}
          api-key: ${{ secrets.AUTOPR_API_KEY }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: autopr-proposal
          path: ${{ runner.temp }}/autopr-proposal
          overwrite: true
          retention-days: 7
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && needs.gate.outputs.outcome == 'admitted' }}
        continue-on-error: true
        with:
          name: autopr-transcript
          path: ${{ runner.temp }}/autopr-transcript
          overwrite: true
          retention-days: 7

  # Writes to GitHub, so it has no model key and runs no code from the proposal.
  # For an issue or a comment it runs whatever became of `generate`, to say so there.
  create:
    needs: [gate, generate]
    if: always() && (needs.generate.outputs.outcome == 'proposed' || needs.gate.outputs.outcome == 'admitted')
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to push the branch of a fix
      issues: write
      pull-requests: write
    concurrency:
      group: autopr-create-${{ github.event.workflow_run.head_branch || github.event.issue.number || inputs.issue || inputs.branch }}
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # the next step explains a missing proposal
        with:
          name: autopr-proposal
          path: ${{ runner.temp }}/autopr-proposal
      - uses: ./
        with:
          phase: create
