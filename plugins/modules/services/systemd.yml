modules:
  systemd_service:
    aliases: [systemd]
    description: Start, stop, enable or mask a systemd unit.
    disruptive: true
    check_mode: true
    options:
      name: {aliases: [service, unit], description: The unit; .service may be left out.}
      state: {choices: [reloaded, restarted, started, stopped], description: Reloading a stopped unit starts it.}
      enabled: {type: bool, description: Start the unit at boot.}
      masked: {type: bool, description: Make the unit impossible to start.}
      force: {type: bool, description: Replace links that are in the way.}
      daemon_reload: {type: bool, default: false, aliases: [daemon-reload], description: Have systemd read its files again first.}
      daemon_reexec: {type: bool, default: false, aliases: [daemon-reexec], description: Have systemd restart itself first.}
      scope: {default: system, choices: [system, user, global], description: "The system's manager, the user's, or the defaults of all users."}
      no_block: {type: bool, default: false, description: Queue the job and do not wait for it.}
    required_by: {state: [name]}
    returns:
      name: The unit.
      state: started or stopped.
      enabled: Whether it starts at boot.
      status: The unit's properties before any change.
    needs:
      env: [XDG_RUNTIME_DIR]
      read: ["/etc/init.d/*", "/etc/rc*.d/*"]
      exec:
        - {argv: [systemctl, show, ...], query: true}
        - {argv: [systemctl, is-enabled, ...], query: true}
        - {argv: [systemctl, ...]}
    examples: |
      - systemd_service: {name: app, state: restarted, daemon_reload: true}
