# Runs `plan-to-pr batch` in a scheduled pipeline. It plans and executes, and never approves.
# It needs the masked CI/CD variables << (["GITLAB_TOKEN"] + secrets) | join(", ") >>.
plan-to-pr:
  # Choose an image that also has your project's toolchain.
  image: python:3.12
  needs: []
  inherit:
    default: false
  timeout: 2h
  # For more runners, replace this with `parallel: 4`. Leases share out the plans.
  resource_group: plan-to-pr
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
<% if package %>
    PLAN_TO_PR_PACKAGE: "<< package >>"
<% endif %>
    PLAN_TO_PR_FORGE__PROVIDER: gitlab
    PLAN_TO_PR_FORGE__URL: $CI_SERVER_URL
    GIT_AUTHOR_NAME: plan-to-pr
    GIT_AUTHOR_EMAIL: plan-to-pr@example.invalid
    GIT_COMMITTER_NAME: plan-to-pr
    GIT_COMMITTER_EMAIL: plan-to-pr@example.invalid
  before_script:
    - apt-get update -qq && apt-get install -qq bubblewrap
    - python -m venv /opt/plan-to-pr
    - /opt/plan-to-pr/bin/pip install --quiet "${PLAN_TO_PR_PACKAGE:?Set it to the git URL or wheel of plan-to-pr}"
    - ln -s /opt/plan-to-pr/bin/plan-to-pr /usr/local/bin/
  script:
    # The job's own token, which is in origin's URL, cannot push or open merge requests.
    - git remote set-url origin "$CI_SERVER_URL/$CI_PROJECT_PATH.git"
    # The checkout is on no branch.
    - git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$CI_DEFAULT_BRANCH"
    # Add --requests FILE to take requests from a committed file.
    - plan-to-pr batch<< flags >>
