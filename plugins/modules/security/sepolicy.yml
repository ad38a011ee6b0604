modules:
  seboolean:
    collection: ansible.posix
    description: Switch an SELinux boolean.
    check_mode: true
    options:
      name: {required: true, description: The boolean.}
      state: {type: bool, required: true, description: Its value.}
      persistent: {type: bool, default: false, description: Keep the value after a restart.}
      ignore_selinux_state: {type: bool, default: false, description: "Go on although SELinux is off, as in a chroot."}
    notes:
      - "`persistent` needs semanage on the host."
      - It is not tested on a kernel with SELinux; the command lines follow setsebool(8) and semanage-boolean(8).
    needs:
      read: [/sys/fs/selinux/enforce, /sys/fs/selinux/booleans/*]
      exec:
        - {argv: [semanage, boolean, -l, -n], query: true}
        - {argv: [semanage, boolean, -m, ...]}
        - {argv: [setsebool, ...]}
    examples: |
      - seboolean: {name: httpd_can_network_connect, state: true, persistent: true}
  seport:
    collection: community.general
    description: Give network ports an SELinux type.
    check_mode: true
    options:
      ports: {type: list, elements: str, required: true, description: Ports or ranges.}
      proto: {required: true, choices: [tcp, udp, dccp, sctp], description: The protocol.}
      setype: {required: true, description: The type.}
      state: {default: present, choices: [absent, present], description: Whether the ports should have it.}
      reload: {type: bool, default: true, description: Load the changed policy.}
      local: {type: bool, default: false, description: Look only at local changes to the policy.}
      ignore_selinux_state: {type: bool, default: false, description: "Go on although SELinux is off, as in a chroot."}
    notes:
      - It is not tested on a kernel with SELinux; the command lines follow semanage-port(8).
    needs:
      read: [/sys/fs/selinux/enforce]
      exec:
        - {argv: [semanage, port, -l, ...], query: true}
        - {argv: [semanage, port, ...]}
    examples: |
      - seport: {ports: "8888", proto: tcp, setype: http_port_t}
