# Builds the course and publishes it on GitHub Pages. If the build fails, the site stays as it was.
# Once, before the first run: under Settings > Pages, set Source to GitHub Actions.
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

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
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

      - id: pages
        uses: actions/configure-pages@v6

      - name: Build
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
          # For a data set with token-env = "MY_TOKEN", add a repository secret and this line:
          # MY_TOKEN: ${{ secrets.MY_TOKEN }}
        run: statpress build --no-cache --archive --url "$SITE_URL"

      - name: List what changed since the published site
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          statpress diff "$SITE_URL" site --markdown >> "$GITHUB_STEP_SUMMARY" ||
            echo "No earlier site could be read to compare with." >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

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

  deploy:
    needs: [build, archive]
    # A copy is published only once it is safe in the repository.
    if: ${{ !cancelled() && needs.build.result == 'success' && contains(fromJSON('["success", "skipped"]'), needs.archive.result) }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
