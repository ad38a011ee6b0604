collection: ansible.posix
modules:
  selinux:
    description: Set SELinux's mode and policy.
    check_mode: true
    options:
      state: {required: true, choices: [disabled, enforcing, permissive], description: The mode.}
      policy: {description: The policy; needed unless the mode is disabled.}
      configfile: {default: /etc/selinux/config, aliases: [conf, file], description: The configuration file.}
      update_kernel_param: {type: bool, default: false, description: Keep selinux=0 in the boot entries in step.}
    returns:
      reboot_required: Whether the mode takes effect only after a restart.
    notes:
      - It is not tested on a kernel with SELinux; the command lines follow setenforce(8) and grubby(8).
    needs:
      read: [/sys/fs/selinux/enforce, /etc/selinux/**]
      write: [/etc/selinux/config, "{configfile}"]
      exec:
        - {argv: [grubby, --info=ALL], query: true}
        - {argv: [grubby, --update-kernel=ALL, "*", selinux=0]}
        - {argv: [setenforce, "*"]}
    examples: |
      - selinux: {state: enforcing, policy: targeted}
