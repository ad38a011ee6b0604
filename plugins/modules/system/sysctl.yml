collection: ansible.posix
modules:
  sysctl:
    description: Keep a kernel setting in a sysctl file, and apply it.
    check_mode: true
    options:
      name: {required: true, aliases: [key], description: "The setting, such as vm.swappiness."}
      value: {aliases: [val], description: Its value; words for true and false become 1 and 0.}
      state: {default: present, choices: [present, absent], description: Whether the file has the setting.}
      sysctl_file: {type: path, default: /etc/sysctl.conf, description: The file.}
      reload: {type: bool, default: true, description: Apply the file if it or the kernel's value differed.}
      sysctl_set: {type: bool, default: false, description: Set the kernel's value directly if it differs.}
      ignoreerrors: {type: bool, default: false, description: Pass over settings that the kernel lacks.}
    required_if: [[state, present, [value]]]
    needs:
      # /etc/sysctl.d/99-sysctl.conf is a link to /etc/sysctl.conf on most systems.
      write: [/etc/sysctl.conf, "{sysctl_file}"]
      exec:
        - {argv: [sysctl, -e, -n, ...], query: true}
        - {argv: [sysctl, ...]}
    examples: |
      - ansible.posix.sysctl: {name: net.ipv4.ip_forward, value: "1", sysctl_file: /etc/sysctl.d/60-router.conf}
