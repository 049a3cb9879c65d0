# Only a signal. A push runs the pushed commit's copy of this file, so it gets no permission and no secret.
# autopr.yml does the work, and always runs as the default branch has it.
name: autopr push

on:
  push:
    branches: ["ai/**"]

permissions: {}

jobs:
  signal:
    if: ${{ !github.event.deleted }}
    runs-on: ubuntu-24.04
    timeout-minutes: 1
    steps:
      - run: "true"
