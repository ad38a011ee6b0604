collection: ansible.utils
tests:
  ip:
    description: The input is an IP address or network.
    pure: true
  ipv4:
    description: The input is an IPv4 address or network.
    pure: true
  ipv6:
    description: The input is an IPv6 address or network.
    pure: true
  ip_address:
    description: The input is an IP address.
    pure: true
  ipv4_address:
    description: The input is an IPv4 address.
    pure: true
  ipv6_address:
    description: The input is an IPv6 address.
    pure: true
  ipv4_netmask:
    description: The input is an IPv4 netmask.
    pure: true
  ipv4_hostmask:
    description: The input is an IPv4 hostmask.
    pure: true
  ipv6_ipv4_mapped:
    description: The address is an IPv4 one mapped into IPv6.
    pure: true
  ipv6_sixtofour:
    description: The address is a 6to4 one.
    pure: true
  ipv6_teredo:
    description: The address is a Teredo one.
    pure: true
  loopback:
    description: The address is a loopback one.
    pure: true
  multicast:
    description: The address is a multicast one.
    pure: true
  private:
    description: The address is for private use.
    pure: true
  public:
    description: The address can be reached from anywhere.
    pure: true
  reserved:
    description: The address lies in a reserved range.
    pure: true
  unspecified:
    description: The address is all zeros.
    pure: true
  in_network:
    description: The address lies in the network.
    pure: true
  in_any_network:
    description: The address lies in at least one of the networks.
    pure: true
  in_one_network:
    description: The address lies in exactly one of the networks.
    pure: true
  subnet_of:
    description: The network lies in the other.
    pure: true
  supernet_of:
    description: The network holds the other.
    pure: true
  mac:
    description: The input is a MAC address.
    pure: true
