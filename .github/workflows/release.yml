name: release
on:
  push:
    tags: ["v*"]
jobs:
  release:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Compare the tag with the version
        run: grep -F "project(culift VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Build the wheel and the tarball
        run: packaging/release.sh
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file CHANGELOG.md
