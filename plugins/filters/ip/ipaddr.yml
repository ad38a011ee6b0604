collection: ansible.utils
filters:
  ipaddr:
    description: Checks an address or network, or answers a query about it.
    aliases: [ansible.netcommon.ipaddr, ansible.builtin.ipaddr]
    pure: true
  ipv4:
    description: Is ipaddr for IPv4 alone.
    aliases: [ansible.netcommon.ipv4, ansible.builtin.ipv4]
    pure: true
  ipv6:
    description: Is ipaddr for IPv6 alone.
    aliases: [ansible.netcommon.ipv6, ansible.builtin.ipv6]
    pure: true
  ipwrap:
    description: Puts brackets around IPv6 addresses.
    aliases: [ansible.netcommon.ipwrap, ansible.builtin.ipwrap]
    pure: true
