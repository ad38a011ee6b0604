collection: community.general
modules:
  modprobe:
    description: Load or unload a kernel module.
    check_mode: true
    options:
      name: {required: true, description: The module.}
      state: {default: present, choices: [absent, present], description: Whether it should be loaded.}
      params: {default: "", description: Its parameters.}
      persistent: {default: disabled, choices: [disabled, absent, present], description: Whether it should load at boot; `disabled` leaves that alone.}
    notes:
      - Loading is not tested against a real kernel; the command lines follow modprobe(8).
    needs:
      read: [/proc/modules, /proc/sys/kernel/osrelease, /lib/modules/*/modules.builtin]
      write: [/etc/modules-load.d, /etc/modules-load.d/*, /etc/modprobe.d, /etc/modprobe.d/*, /etc/modules]
      exec:
        - {argv: [grep, -saH, ^, ...], query: true}
        - {argv: [modprobe, -n, ...], query: true}
        - {argv: [modprobe, ...]}
    examples: |
      - modprobe: {name: br_netfilter, persistent: present}
