name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: bash .ci/run

  # The test suite's fixtures need Linux, so the other systems build the package, install it and use it.
  installed:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 22, 24]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm install --global "./$(npm pack --silent)"
      - run: echo "COPY=$(npm root --global)/backsight" >>"$GITHUB_ENV"
      - run: node test/installed/check.mjs "$COPY"
      - if: matrix.node == 20
        uses: actions/setup-node@v5
        with:
          node-version: 24
      - if: matrix.node == 20
        name: Use that same copy after an upgrade of Node
        run: node test/installed/check.mjs "$COPY"
