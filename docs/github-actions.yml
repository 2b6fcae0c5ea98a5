# Fails a pull request that makes a benchmark worse. Needs no hardware counters.
name: Performance

on: pull_request

env:
  CORR_REPOSITORY: OWNER/corr # Where corr is on GitHub.
  CORR_REF: main # Pin a commit: the cached build is kept until this changes.
  BENCHMARK: bench # A CMake target of yours that runs for a second or more.

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: .base
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.CORR_REPOSITORY }}
          ref: ${{ env.CORR_REF }}
          path: .corr
      - name: Install perf and corr's libraries
        run: |
          .corr/scripts/setup
          sudo apt-get install -y "linux-tools-$(uname -r)"
          sudo sysctl kernel.perf_event_paranoid=2
      - id: cache
        uses: actions/cache@v4
        with:
          path: .corr/build/corr
          key: corr-ubuntu-24.04-${{ env.CORR_REF }}
      - name: Build corr
        if: steps.cache.outputs.cache-hit != 'true'
        run: .corr/scripts/build
      - name: Build both sides
        run: |
          cmake -S .base -B out/base -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake -S . -B out/new -DCMAKE_BUILD_TYPE=RelWithDebInfo
          for side in base new; do cmake --build "out/$side" --target "$BENCHMARK" --parallel 4; done
      - name: Record, taking turns
        run: |
          for run in 1 2 3 4 5; do
            for side in base new; do
              .corr/build/corr record -e TIME -e PAGE_FAULT -o "out/$side-$run.data" -- "out/$side/$BENCHMARK"
            done
          done
      - name: Check
        run: |
          status=0
          for event in TIME PAGE_FAULT; do
            .corr/build/corr check --event "$event" --base out/base-*.data --new out/new-*.data \
              --write "markdown=out/$event.md" --write "sarif=out/$event.sarif" || status=$?
          done
          cat out/*.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      # These two need code scanning to be enabled for the repository.
      - if: ${{ !cancelled() && hashFiles('out/TIME.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: out/TIME.sarif
          category: corr-time
      - if: ${{ !cancelled() && hashFiles('out/PAGE_FAULT.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: out/PAGE_FAULT.sarif
          category: corr-page-faults

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: .base
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.CORR_REPOSITORY }}
          ref: ${{ env.CORR_REF }}
          path: .corr
      # Not cached, since Homebrew's libraries change under it.
      - name: Build corr
        run: |
          .corr/scripts/setup
          .corr/scripts/build
      - name: Build both sides
        run: |
          cmake -S .base -B out/base -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake -S . -B out/new -DCMAKE_BUILD_TYPE=RelWithDebInfo
          for side in base new; do
            cmake --build "out/$side" --target "$BENCHMARK" --parallel 3
            dsymutil "out/$side/$BENCHMARK"
          done
      - name: Record, taking turns
        run: |
          for run in 1 2 3 4 5; do
            for side in base new; do
              .corr/build/corr record -e TIME -o "out/$side-$run.trace" -- "out/$side/$BENCHMARK"
            done
          done
      - name: Check
        run: |
          status=0
          .corr/build/corr check --event TIME --base out/base-*.trace --new out/new-*.trace \
            --write markdown=out/TIME.md || status=$?
          cat out/TIME.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
