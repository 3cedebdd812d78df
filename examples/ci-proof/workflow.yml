# For GitHub Actions: copy it to .github/workflows/ in the repository of your tests.
name: End-to-end tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      # A shard that is cancelled reports nothing.
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-go@v5
        with:
          go-version: '1.26'
      - run: go install github.com/clickwright/clickwright/cmd/clickwright@latest
      - run: npm ci && npx playwright install --with-deps chromium
      - run: npx playwright test --shard=${{ matrix.shard }}/${{ strategy.job-total }}
        env:
          BASE_URL: ${{ vars.BASE_URL }}
          CLICKWRIGHT_SECRET_USERNAME: ${{ secrets.APP_USERNAME }}
          CLICKWRIGHT_SECRET_PASSWORD: ${{ secrets.APP_PASSWORD }}
      - name: Push the evidence
        # Failures are evidence too. A pull request from a fork is given no token.
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        run: clickwright evidence push test-results/report.json
        env:
          CLICKWRIGHT_URL: ${{ vars.CLICKWRIGHT_URL }}
          CLICKWRIGHT_TOKEN: ${{ secrets.CLICKWRIGHT_PUSH_TOKEN }}
          # The push takes the values of its own secret variables out of the messages.
          CLICKWRIGHT_SECRET_PASSWORD: ${{ secrets.APP_PASSWORD }}
