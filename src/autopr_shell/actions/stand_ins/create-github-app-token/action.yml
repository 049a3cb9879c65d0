name: Use the run's own token
description: Stands in for actions/create-github-app-token under act, where the App's key is not at hand.
outputs:
  token:
    description: The token that act was given
    value: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: bash
      run: "true"
