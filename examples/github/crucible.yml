# Copy this to .github/workflows/, fill in `env`, and add the repository secret CRUCIBLE_CI_KEY
# (`openssl rand -hex 32`). Crucible's docs/ci.md explains each part.
name: Crucible

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    # GitHub drops a cache that nothing has used for a week.
    - cron: "17 3 * * *"

env:
  CRUCIBLE_REPOSITORY: OWNER/crucible
  CRUCIBLE_REF: main # Better: a commit's hash.
  ENTRY: fuzz/entry.cpp
  FORMAT: gguf

permissions:
  actions: read
  contents: read
  security-events: write

# Two runs at once would start from the same state, and one's findings would be lost.
concurrency: crucible-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # A fork's pull request gets no secret. It starts without state, and leaves none.
      HAS_KEY: ${{ secrets.CRUCIBLE_CI_KEY != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          path: head
          persist-credentials: false
      - uses: actions/checkout@v5
        if: github.event_name == 'pull_request'
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        id: tool
        with:
          repository: ${{ env.CRUCIBLE_REPOSITORY }}
          ref: ${{ env.CRUCIBLE_REF }}
          path: crucible
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: crucible/target
          key: crucible-tool-${{ steps.tool.outputs.commit }}

      - name: Build Crucible
        run: |
          sudo crucible/scripts/setup
          make -C crucible build
          echo "$PWD/crucible/target/release" >> "$GITHUB_PATH"

      - name: Build the harness for the change and for its base
        run: |
          for side in head base; do
            if [ -e "$side/$ENTRY" ]; then
              # The change may be the one that repairs the base's build.
              (cd "$side" && crucible harness build --entry "$ENTRY" --out "../$side-harness") || [ "$side" = base ]
            fi
          done

      # Any pull request can read the default branch's caches, so the state is kept encrypted.
      - uses: actions/cache/restore@v4
        if: env.HAS_KEY == 'true'
        with:
          path: state.enc
          key: crucible-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: crucible-state-
      - name: Decrypt the state
        if: hashFiles('state.enc') != ''
        env:
          CRUCIBLE_CI_KEY: ${{ secrets.CRUCIBLE_CI_KEY }}
        run: openssl enc -d -aes-256-cbc -pbkdf2 -pass env:CRUCIBLE_CI_KEY -in state.enc | tar xz

      - name: Replay and fuzz
        id: ci
        working-directory: head
        env:
          CRUCIBLE_CI_KEY: ${{ secrets.CRUCIBLE_CI_KEY }}
        run: |
          base=()
          if [ -e ../base-harness ]; then base=(--base ../base-harness); fi
          code=0
          crucible ci ../head-harness "${base[@]}" --format "$FORMAT" --state ../state --out ../results || code=$?
          echo "code=$code" >> "$GITHUB_OUTPUT"
          if [ -e ../results/summary.md ]; then cat ../results/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$code"

      # Most of all after a failure: the next run has to know the finding.
      - name: Encrypt the state
        id: seal
        if: ${{ !cancelled() && env.HAS_KEY == 'true' && steps.ci.outputs.code != '' && hashFiles('state/ci.json') != '' }}
        env:
          CRUCIBLE_CI_KEY: ${{ secrets.CRUCIBLE_CI_KEY }}
        run: tar cz state | openssl enc -aes-256-cbc -pbkdf2 -pass env:CRUCIBLE_CI_KEY -out state.enc
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.seal.outcome == 'success' }}
        with:
          path: state.enc
          key: crucible-state-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.ci.outputs.code != '' }}
        with:
          name: crucible-${{ github.run_attempt }}
          path: |
            results
            state.enc
      - uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true # Code scanning may be off.
        if: ${{ !cancelled() && github.event_name != 'pull_request' && contains(fromJSON('["0", "1"]'), steps.ci.outputs.code) }}
        with:
          sarif_file: results/crucible.sarif
          checkout_path: ${{ github.workspace }}/head
