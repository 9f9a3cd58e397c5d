name: argocd-dag
description: Fails a pull request that would break an Argo CD app, and says in a comment what it changes, in order.
branding: {icon: git-merge, color: orange}

inputs:
  application:
    description: The manifests of the root apps, one on each line. Without any, the roots are those of .argocd-dag.yaml, or are found.
  root:
    description: Only this one of the roots of .argocd-dag.yaml.
  arguments:
    description: More arguments for `check` and `plan`, one on each line, such as `--strict` or `--allow=broken-need`.
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  name:
    description: Tells apart the comments of several uses of this action on one pull request.
    default: default
  github-token:
    description: The token that writes the comment. It needs `pull-requests` to be `write`.
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out.
    default: .
  url:
    description: The address of an archive with the binary, in place of the release of this action's version. Neither is fetched if argocd-dag is on PATH.

runs:
  using: composite
  steps:
    - name: Install argocd-dag
      shell: bash
      env:
        ARCHIVE_URL: ${{ inputs.url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        APPLICATIONS: ${{ inputs.application }}
        ROOT: ${{ inputs.root }}
        ARGUMENTS: ${{ inputs.arguments }}
        COMMENT: ${{ inputs.comment }}
        COMMENT_NAME: ${{ inputs.name }}
        TOKEN: ${{ inputs.github-token }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/check"'
