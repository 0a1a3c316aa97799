# Builds the course and pushes its site to the public repository %SITE%.
# If the build fails, the site stays as it was. Once, before the first run:
# 1. Make that repository. It must be public, and needs no files.
# 2. Outside the course's folder, run `ssh-keygen -t ed25519 -f site-key`, with an empty passphrase.
# 3. In the site's repository, choose Settings > Deploy keys > Add deploy key. Paste the text of
#    site-key.pub, and tick "Allow write access". An organisation may have to allow deploy keys first.
# 4. In the course's repository, choose Settings > Secrets and variables > Actions > New repository
#    secret. Name it SITE_KEY, and paste the whole text of site-key. Then delete both files.
# 5. Push this workflow to the default branch, or start it from the Actions tab. It makes gh-pages.
# 6. In the site's repository, under Settings > Pages, choose "Deploy from a branch", then gh-pages
#    and / (root), and save.
name: Publish

on:
  push:
    branches: [main, master]
  schedule:
    # Daily. This is when fresh data and timed releases reach the site, so use the course's zone.
    - cron: "37 5 * * *"
      timezone: %ZONE%
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages
  cancel-in-progress: false

env:
  SITE: "%SITE%"

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      copies: ${{ steps.archive.outputs.found }}
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch's latest commit, so that a run that waited, or is run again, sees the copies
          # that an earlier one committed, and can't bring back a withdrawn solution.
          ref: ${{ github.ref }}
          lfs: true
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version: "%PYTHON%"

      - name: Install the pinned statpress and libraries
        run: python -m pip install --requirement .github/requirements.txt

      - name: Install Pandoc if the course has Word files
        run: if grep -q docx course.toml; then sudo apt-get update && sudo apt-get install -y pandoc; fi

      - name: Stop if a public repository would show what the course withholds
        if: ${{ !github.event.repository.private }}
        run: statpress check-public

      # For a data set with token-env = "MY_TOKEN", add a repository secret and give this step:
      # env: {MY_TOKEN: "${{ secrets.MY_TOKEN }}"}
      - name: Publish to a copy of the site's repository
        run: |
          mkdir "$RUNNER_TEMP/commit"
          git clone --bare "https://github.com/$SITE.git" "$RUNNER_TEMP/site.git"
          git -C "$RUNNER_TEMP/site.git" for-each-ref --format='%(objectname)' refs/heads/gh-pages > "$RUNNER_TEMP/commit/before"
          statpress publish --archive --remote "$RUNNER_TEMP/site.git"
          git -C "$RUNNER_TEMP/site.git" bundle create "$RUNNER_TEMP/commit/site.bundle" gh-pages

      - uses: actions/upload-artifact@v7
        with:
          name: commit
          path: ${{ runner.temp }}/commit
          retention-days: 1

      - id: archive
        name: Pack the dated copies that are new
        run: |
          git ls-files -z --others --exclude-standard -- 'archive/*.html' 'archive/*.json' > "$RUNNER_TEMP/new"
          if [ -s "$RUNNER_TEMP/new" ]; then
            tar --null --files-from "$RUNNER_TEMP/new" -cf "$RUNNER_TEMP/copies.tar"
            echo "found=true" >> "$GITHUB_OUTPUT"
          fi

      - if: ${{ steps.archive.outputs.found }}
        uses: actions/upload-artifact@v7
        with:
          name: copies
          path: ${{ runner.temp }}/copies.tar

  # This job may write to the repository, so it runs none of the course's code.
  archive:
    needs: build
    if: ${{ needs.build.outputs.copies }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}

      - uses: actions/download-artifact@v8
        with:
          name: copies
          path: ${{ runner.temp }}

      - name: Commit the new copies
        run: |
          mkdir "$RUNNER_TEMP/copies"
          tar -xf "$RUNNER_TEMP/copies.tar" -C "$RUNNER_TEMP/copies"
          (cd "$RUNNER_TEMP/copies" && find archive -type f \( -name '*.html' -o -name '*.json' \) -exec cp --parents -n {} "$GITHUB_WORKSPACE" \;)
          git add archive
          git -c user.name=statpress -c user.email=statpress@localhost commit --message "Keep dated copies"
          git push

  # Only this job gets the key, and it runs none of the course's code.
  push:
    needs: [build, archive]
    # A copy is published only once it is safe in the repository.
    if: ${{ !cancelled() && needs.build.result == 'success' && contains(fromJSON('["success", "skipped"]'), needs.archive.result) }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: commit

      - name: Trust GitHub's host keys
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh api meta --jq '"github.com " + .ssh_keys[]' > "$RUNNER_TEMP/hosts"

      - name: Push, unless the branch has changed meanwhile
        env:
          SITE_KEY: ${{ secrets.SITE_KEY }}
        run: |
          (umask 077 && printf '%s\n' "$SITE_KEY" > "$RUNNER_TEMP/key")
          export GIT_SSH_COMMAND="ssh -i $RUNNER_TEMP/key -o UserKnownHostsFile=$RUNNER_TEMP/hosts"
          git init --bare "$RUNNER_TEMP/push.git"
          git -C "$RUNNER_TEMP/push.git" fetch "$PWD/site.bundle" gh-pages:gh-pages
          git -C "$RUNNER_TEMP/push.git" push --force-with-lease="gh-pages:$(cat before)" "git@github.com:$SITE.git" gh-pages
