collection: ansible.utils
filters:
  ipmath:
    description: Adds a number to an address.
    aliases: [ansible.netcommon.ipmath, ansible.builtin.ipmath]
    pure: true
  ipsubnet:
    description: Counts or picks the subnets of a network, or finds the network around an address.
    aliases: [ansible.netcommon.ipsubnet, ansible.builtin.ipsubnet]
    pure: true
  nthhost:
    description: Gives the nth address of a network.
    aliases: [ansible.netcommon.nthhost, ansible.builtin.nthhost]
    pure: true
  next_nth_usable:
    description: Gives the usable address a number of places later.
    aliases: [ansible.netcommon.next_nth_usable, ansible.builtin.next_nth_usable]
    pure: true
  previous_nth_usable:
    description: Gives the usable address a number of places earlier.
    aliases: [ansible.netcommon.previous_nth_usable, ansible.builtin.previous_nth_usable]
    pure: true
  network_in_network:
    description: Tells whether a network holds an address or network.
    aliases: [ansible.netcommon.network_in_network, ansible.builtin.network_in_network]
    pure: true
  network_in_usable:
    description: Tells whether the usable part of a network holds an address or network.
    aliases: [ansible.netcommon.network_in_usable, ansible.builtin.network_in_usable]
    pure: true
  reduce_on_network:
    description: Keeps the addresses that lie in a network.
    aliases: [ansible.netcommon.reduce_on_network, ansible.builtin.reduce_on_network]
    pure: true
  cidr_merge:
    description: Joins networks into the fewest, or into one that spans them.
    aliases: [ansible.netcommon.cidr_merge, ansible.builtin.cidr_merge]
    pure: true
  ip4_hex:
    description: Writes an IPv4 address in hexadecimal.
    aliases: [ansible.netcommon.ip4_hex, ansible.builtin.ip4_hex]
    pure: true
  usable_range:
    description: Lists and counts the addresses of a network.
    pure: true
