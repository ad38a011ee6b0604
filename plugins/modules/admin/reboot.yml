modules:
  reboot:
    description: Restart the host and wait until it is back.
    disruptive: true
    check_mode: true
    options:
      msg: {default: Reboot initiated by Ansible, description: What users who are logged in are told.}
      pre_reboot_delay: {type: int, default: 0, aliases: [pre_reboot_delay_sec], description: "Seconds before the restart, rounded down to minutes."}
      post_reboot_delay: {type: int, default: 0, aliases: [post_reboot_delay_sec], description: Seconds to wait before looking for the host.}
      reboot_timeout: {type: int, default: 600, aliases: [reboot_timeout_sec], description: "Seconds to wait for the host, and again for `test_command`."}
      connect_timeout: {type: int, aliases: [connect_timeout_sec], description: Accepted; each try uses the connection's own timeout.}
      reboot_command: {description: The command to use in place of shutdown.}
      search_paths: {type: list, elements: str, default: [/sbin, /bin, /usr/sbin, /usr/bin, /usr/local/sbin], description: Where to look for that command.}
      boot_time_command: {default: cat /proc/sys/kernel/random/boot_id, description: A command whose output changes with each boot.}
      test_command: {default: whoami, description: A command that succeeds once the host is ready.}
    returns:
      rebooted: Whether the restart was ordered.
      elapsed: The seconds that it took.
    needs:
      shell: It runs the task's own commands.
      reconnect: true
      read: ["**"]
      vars: [ansible_connection]
    examples: |
      - reboot: {reboot_timeout: 900}
  wait_for_connection:
    description: Wait until the host can be logged in to.
    read_only: true
    no_preconnect: true
    options:
      delay: {type: int, default: 0, description: Seconds before the first try.}
      sleep: {type: int, default: 1, description: Seconds between tries.}
      timeout: {type: int, default: 600, description: Seconds until the task fails.}
      connect_timeout: {type: int, default: 5, description: Accepted; each try uses the connection's own timeout.}
    returns:
      elapsed: The seconds that it took.
    needs:
      reconnect: true
      read: [/]
    examples: |
      - wait_for_connection: {delay: 10, timeout: 300}
