modules:
  service:
    description: Start, stop, restart or enable a service with the host's own init system.
    disruptive: true
    notes:
      - Under systemd the task goes on to systemd_service, and may use its options too.
      - OpenRC's commands and output follow its manual; they have not been run against OpenRC itself.
      - Upstart, runit and the BSDs' init systems are not supported.
    check_mode: true
    open: true
    options:
      name: {description: The service.}
      state: {choices: [reloaded, restarted, started, stopped], description: Reloading a stopped service starts it.}
      enabled: {type: bool, description: Start the service at boot.}
      use: {default: auto, description: "systemd, sysvinit or service, in place of what the host runs."}
      pattern: {description: Text that shows in ps while the service runs; for scripts with no status action.}
      runlevel: {description: "The OpenRC runlevel that enabled applies to, if not `default`."}
      sleep: {type: int, description: Seconds between the stop and the start of a script's restart.}
      arguments: {aliases: [args], description: Further words for the init script.}
    returns:
      name: The service.
      state: started or stopped.
      enabled: Whether it starts at boot.
    needs:
      vars: [ansible_service_mgr]
      handover: [ansible.builtin.systemd_service, ansible.builtin.sysvinit]
      read: [/run/systemd/system, "/etc/init.d/*", "/etc/rc*.d/*"]
      exec:
        - {argv: ["/etc/init.d/*", status], query: true}
        - {argv: [rc-service, "*", status], query: true}
        - {argv: [rc-update, show], query: true}
        - {argv: [ps, -A, -o, args], query: true}
        - {argv: [systemctl, show, ...], query: true}
        - {argv: [systemctl, is-enabled, ...], query: true}
        - {argv: [systemctl, ...]}
        - {argv: ["/etc/init.d/*", ...]}
        - {argv: [rc-service, ...]}
        - {argv: [rc-update, ...]}
        - {argv: [update-rc.d, ...]}
        - {argv: [chkconfig, ...]}
    examples: |
      - service: {name: nginx, state: started, enabled: true}
