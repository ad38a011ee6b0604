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
  sefcontext:
    collection: community.general
    description: Say which SELinux context the files that match a pattern get. Existing files keep theirs until restorecon runs.
    check_mode: true
    options:
      target: {required: true, aliases: [path], description: A regular expression for paths.}
      ftype: {default: a, choices: [a, b, c, d, f, l, p, s], description: "The kind of file, by find's letters, or a for any."}
      setype: {description: The type.}
      seuser: {description: "The user. It stays as it is, or is system_u."}
      selevel: {aliases: [serange], description: "The range. It stays as it is, or is s0."}
      substitute: {aliases: [equal], description: Label the target's tree like this one.}
      state: {default: present, choices: [absent, present], description: Whether the rule should be there.}
      reload: {type: bool, default: true, description: Load the changed policy.}
      ignore_selinux_state: {type: bool, default: false, description: "Go on although SELinux is off, as in a chroot."}
    mutually_exclusive: [[setype, substitute], [substitute, ftype], [substitute, seuser], [substitute, selevel]]
    required_if: [[state, present, [setype, substitute], true]]
    notes:
      - It is not tested on a kernel with SELinux; the command lines follow semanage-fcontext(8).
    needs:
      read: [/sys/fs/selinux/enforce]
      exec:
        - {argv: [semanage, fcontext, -l, ...], query: true}
        - {argv: [semanage, fcontext, ...]}
    examples: |
      - sefcontext: {target: "/srv/web(/.*)?", setype: httpd_sys_content_t}
  selinux_permissive:
    collection: community.general
    description: Have SELinux only log what it would deny to one domain.
    check_mode: true
    options:
      domain: {required: true, aliases: [name], description: The domain.}
      permissive: {type: bool, required: true, description: Whether it should be permissive.}
      no_reload: {type: bool, default: false, description: Do not load the changed policy.}
      store: {default: "", description: "The policy store, if not the one in use."}
    notes:
      - It is not tested on a kernel with SELinux; the command lines follow semanage-permissive(8) and semodule(8).
    needs:
      exec:
        - {argv: [semodule, -l, ...], query: true}
        - {argv: [semanage, permissive, ...]}
    examples: |
      - selinux_permissive: {name: haproxy_t, permissive: true}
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
