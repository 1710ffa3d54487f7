name: verify

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    name: JDK ${{ matrix.java }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        java: ["17", "25"]
    steps:
      - uses: actions/checkout@v4
        with:
          # .ci/compat builds the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # The version matrix needs both. The last one builds.
          java-version: |
            ${{ matrix.java == '17' && '25' || '17' }}
            ${{ matrix.java }}
          cache: maven
      # The runner brings conda and Chromium. It also has Docker, which the testkit would otherwise pick.
      - run: sudo apt-get -q update && sudo apt-get -q install --yes --no-install-recommends redis-server postgresql mariadb-server-core mariadb-client-core
      - run: bash .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports-jdk-${{ matrix.java }}
          path: "*/target/surefire-reports"

  testcontainers:
    name: Redis from Testcontainers
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      HOLDFAST_REDIS_SERVER: docker://redis:7.4-alpine
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - run: mvn --batch-mode --no-transfer-progress verify --projects lock-jedis --also-make
