# Merges the calling workflow's `run-*` artifacts. Only the default branch goes to Pages.
name: Publish

on:
  workflow_call:

permissions: {}

jobs:
  report:
    name: Report
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          run: false
      - uses: actions/download-artifact@v8
        with:
          pattern: run-*
          path: runs
      - uses: actions/cache@v5
        with:
          path: history
          key: compat-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: compat-history-
      - run: triton-compat report runs --history history --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    name: Deploy
    needs: report
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write # to deploy
      id-token: write # to prove to Pages where the deployment came from
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
