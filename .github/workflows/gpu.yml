# One job for each cell, each in an image with the torch that pins its Triton. See docs/github.md.
name: GPU matrix

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1,4" # GitHub drops the history's cache after a week without use
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  plan:
    name: Plan
    if: vars.GPU_RUNNER != ''
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      plan: ${{ steps.plan.outputs.plan }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          run: false
      - id: plan
        run: |
          plan=$(triton-compat plan --json --mode gpu --engine docker --out run)
          echo "plan=$plan" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: run-plan
          path: run/cells
          overwrite: true

  cell:
    name: ${{ matrix.cell.id }}
    needs: plan
    runs-on: ${{ vars.GPU_RUNNER }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        cell: ${{ fromJSON(needs.plan.outputs.plan).cells }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          run: false
      - env:
          CELL: ${{ matrix.cell.id }}
          BASE_IMAGE: ${{ vars.BASE_IMAGE }}
        run: triton-compat run --mode gpu --engine docker --cell="$CELL" --base-image="$BASE_IMAGE" --out run
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: run-${{ matrix.cell.id }}
          path: run/cells
          overwrite: true

  publish:
    name: Publish
    needs: [plan, cell]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    uses: ./.github/workflows/publish.yml
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # to prove to Pages where the deployment came from
