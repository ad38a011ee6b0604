modules:
  sysvinit:
    description: Start, stop or enable a service through its script in /etc/init.d.
    disruptive: true
    check_mode: true
    options:
      name: {required: true, aliases: [service], description: The script's name.}
      state: {choices: [started, stopped, restarted, reloaded], description: What the service should be.}
      enabled: {type: bool, description: Start the service at boot.}
      runlevels: {type: list, elements: str, description: The runlevels that enabled applies to; by default the script's own.}
      sleep: {type: int, default: 1, description: Seconds between the stop and the start of a restart.}
      pattern: {description: Text that shows in ps while the service runs; for scripts with no status action.}
      arguments: {aliases: [args], description: Further words for the script.}
      daemonize: {type: bool, default: false, description: "Has no effect, as no daemon can hold a task open."}
    required_one_of: [[state, enabled]]
    returns:
      name: The service.
      status: "For enabled and for the state, whether it changed and what the command gave."
    needs:
      read: ["/etc/init.d/*", "/etc/rc*.d/*"]
      exec:
        - {argv: ["/etc/init.d/*", status], query: true}
        - {argv: [ps, -A, -o, args], query: true}
        - {argv: ["/etc/init.d/*", ...]}
        - {argv: [update-rc.d, ...]}
        - {argv: [chkconfig, ...]}
    examples: |
      - sysvinit: {name: cron, state: started, enabled: true}
