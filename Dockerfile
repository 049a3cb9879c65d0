# An image to run a project's tests in (AUTOPR_SANDBOX_IMAGE). It does not hold autopr itself.
# Start from another base, or add what your project needs.
FROM node:22-bookworm-slim

RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      build-essential ca-certificates git python-is-python3 python3-dev python3-pytest python3-venv \
 && rm -rf /var/lib/apt/lists/*
