# Reviews each pull request until nothing blocks. Copy it to .github/workflows/, then set:
#   the variable BACKSIGHT_PACKAGE   the address of a tarball made by `npm pack`
#   the secret ANTHROPIC_API_KEY     or the variable BACKSIGHT_MODEL, and that provider's key below
# See "In CI" in Backsight's docs/review.md.
name: Review

# Never change this to pull_request_target, which would hand your key to work from any fork.
on: pull_request

permissions: {}

# Each run starts from the state that the one before it saved.
concurrency: backsight-review-${{ github.event.pull_request.number }}

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      security-events: write
      actions: read # To upload SARIF in a private repository.
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      # Before the checkout, so that no file of the pull request has a say in what is installed.
      - name: Install Backsight
        env:
          PACKAGE: ${{ vars.BACKSIGHT_PACKAGE }}
        run: npm install --global "${PACKAGE:?Set the repository variable BACKSIGHT_PACKAGE.}"

      # The branch itself, whose merge base stays put when the base moves on. None of its code is run.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Restore the review
        id: state
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/backsight
          key: backsight-review-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: backsight-review-${{ github.event.pull_request.number }}-

      - name: Review
        id: review
        timeout-minutes: 50
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          BACKSIGHT_MODEL: ${{ vars.BACKSIGHT_MODEL }}
          BASE: ${{ github.base_ref }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          export BACKSIGHT_HOME="$RUNNER_TEMP/backsight" BACKSIGHT_LOG_DIR="$RUNNER_TEMP/backsight-logs"
          code=0
          backsight review --track --base "refs/remotes/origin/$BASE" --lineage "pull-$NUMBER" --sarif \
            > "$RUNNER_TEMP/review.sarif" 2> "$RUNNER_TEMP/review.txt" || code=$?
          # Indented, so that a model's words are shown as text, and kept out of the log, where they could be commands.
          fold -s -w 120 "$RUNNER_TEMP/review.txt" | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
          echo "code=$code" >> "$GITHUB_OUTPUT"
          echo "Exit code $code (0 accepted, 1 blocked, 2 could not tell). The report is in this run's summary."
          exit "$code"

      # Also after a failure, so that what was paid for is kept.
      - name: Save the review
        if: always() && steps.state.outcome == 'success'
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/backsight
          key: ${{ steps.state.outputs.cache-primary-key }}

      # Only with a verdict: an upload closes every alert that it does not hold.
      - name: Upload the findings
        if: ${{ !cancelled() && (steps.review.outputs.code == '0' || steps.review.outputs.code == '1') }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/review.sarif
          category: backsight-review
          ref: refs/pull/${{ github.event.pull_request.number }}/head
          sha: ${{ github.event.pull_request.head.sha }}
