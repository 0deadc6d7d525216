name: Welcome
on: issues
permissions: {}
jobs:
  welcome:
    runs-on: ubuntu-latest
    steps:
      - run: echo "Thanks for reporting ${{ github.event.issue.title }}"
