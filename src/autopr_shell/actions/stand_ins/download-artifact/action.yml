name: Download from a folder
description: Stands in for actions/download-artifact under act.
inputs:
  name: { description: The artifact's name }
  path: { description: Where to put it }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: mkdir -p "$FOLDER" && cp -R "$AUTOPR_ARTIFACTS/$NAME"/. "$FOLDER"
