name: Upload to a folder
description: Stands in for actions/upload-artifact, whose v6 and later fail against act's artifact server.
inputs:
  name: { description: The artifact's name }
  path: { description: The folder to keep }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: |
        [ -d "$FOLDER" ] || exit 0  # the real action only warns
        mkdir -p "$AUTOPR_ARTIFACTS/$NAME" && cp -R "$FOLDER"/. "$AUTOPR_ARTIFACTS/$NAME"
