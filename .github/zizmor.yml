rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions, on GitHub's own runners. Any other has to be pinned by its hash.
        actions/*: ref-pin
  self-repository:
    disable: true # it asks for `uses: $/`, which actionlint rejects
