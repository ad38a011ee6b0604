"""The options of the default callback, for those that extend it."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  display_skipped_hosts:
    description: Show the tasks that a host skips.
    type: bool
    default: true
    env: [{name: ANSIBLE_DISPLAY_SKIPPED_HOSTS}]
    ini: [{section: defaults, key: display_skipped_hosts}]
  display_ok_hosts:
    description: Show the tasks that change nothing.
    type: bool
    default: true
    env: [{name: ANSIBLE_DISPLAY_OK_HOSTS}]
    ini: [{section: defaults, key: display_ok_hosts}]
  display_failed_stderr:
    description: Print failures on standard error.
    type: bool
    default: false
    env: [{name: ANSIBLE_DISPLAY_FAILED_STDERR}]
    ini: [{section: defaults, key: display_failed_stderr}]
  show_custom_stats:
    description: Add what set_stats has gathered to the recap.
    type: bool
    default: false
    env: [{name: ANSIBLE_SHOW_CUSTOM_STATS}]
    ini: [{section: defaults, key: show_custom_stats}]
  show_per_host_start:
    description: Print a line when a host starts a task.
    type: bool
    default: false
    env: [{name: ANSIBLE_SHOW_PER_HOST_START}]
    ini: [{section: defaults, key: show_per_host_start}]
  check_mode_markers:
    description: Mark the run, the plays and the tasks that are in check mode.
    type: bool
    default: false
    env: [{name: ANSIBLE_CHECK_MODE_MARKERS}]
    ini: [{section: defaults, key: check_mode_markers}]
  show_task_path_on_failure:
    description: Print the file and line of a task that fails.
    type: bool
    default: false
    env: [{name: ANSIBLE_SHOW_TASK_PATH_ON_FAILURE}]
    ini: [{section: defaults, key: show_task_path_on_failure}]
"""
