tests:
  failed:
    description: The task failed.
    aliases: [failure]
    pure: true
  success:
    description: The task did not fail.
    aliases: [succeeded, successful]
    pure: true
  changed:
    description: The task, or one of its items, changed the host.
    aliases: [change]
    pure: true
  skipped:
    description: The task was skipped.
    aliases: [skip]
    pure: true
  reachable:
    description: The task reached its host.
    pure: true
  unreachable:
    description: The task could not reach its host.
    pure: true
  started:
    description: The async task has started.
    pure: true
  timedout:
    description: The task has run past its timeout.
    pure: true
  finished:
    description: The async task has finished.
    pure: true
