collection: ansible.utils
filters:
  hwaddr:
    description: Checks a MAC address, or writes it in another notation.
    aliases: [ansible.netcommon.hwaddr, ansible.builtin.hwaddr]
    pure: true
  macaddr:
    description: Is hwaddr under another name.
    aliases: [ansible.netcommon.macaddr, ansible.builtin.macaddr]
    pure: true
  slaac:
    description: Derives an IPv6 address from a network and a MAC address.
    aliases: [ansible.netcommon.slaac, ansible.builtin.slaac]
    pure: true
