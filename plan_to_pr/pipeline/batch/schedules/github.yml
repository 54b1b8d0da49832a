# Runs `plan-to-pr batch` each night. It plans and executes, and never approves.
name: plan-to-pr

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: plan-to-pr

jobs:
  batch:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write # branches and leases
      issues: write # tickets
      pull-requests: write # draft PRs and replies
      checks: read # failed CI, for repairs
      statuses: read
      actions: read
    strategy:
      fail-fast: false
      matrix:
        # Add numbers for more runners. Leases share out the plans; each has its own batch budget.
        runner: [1]
    steps:
      - uses: actions/checkout@v5
        with:
          # The tests run code that a model wrote, so no token is left on the disk.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install plan-to-pr
        env:
          PACKAGE: ${{ vars.PLAN_TO_PR_PACKAGE<% if package %> || '<< package >>'<% endif %> }}
        run: |
          pipx install --python python3 "${PACKAGE:?Set the repository variable PLAN_TO_PR_PACKAGE to the git URL or wheel of plan-to-pr}"
      # Add the steps that install your project's toolchain here.
      - name: Run the batch
        env:
<% for name in secrets %>
          << name >>: ${{ secrets.<< name >> }}
<% endfor %>
          # With the Actions token, CI does not start by itself on the PRs. An App's token has no such limit.
          GITHUB_TOKEN: ${{ secrets.PLAN_TO_PR_GITHUB_TOKEN || github.token }}
          GIT_AUTHOR_NAME: plan-to-pr
          GIT_AUTHOR_EMAIL: plan-to-pr@example.invalid
          GIT_COMMITTER_NAME: plan-to-pr
          GIT_COMMITTER_EMAIL: plan-to-pr@example.invalid
        # Add --requests FILE to take requests from a committed file.
        run: plan-to-pr batch<< flags >>
