collection: ansible.posix
modules:
  firewalld:
    description: Change one setting of a firewalld zone, or create a zone.
    check_mode: true
    options:
      state: {required: true, choices: [absent, disabled, enabled, present], description: "enabled or disabled for a setting; present or absent for a zone."}
      zone: {description: The zone; firewalld's default if unset.}
      permanent: {type: bool, description: Change the saved configuration.}
      immediate: {type: bool, default: false, description: Change the running firewall too; implied without `permanent`.}
      offline: {type: bool, description: Change the saved configuration alone if the daemon is down.}
      timeout: {type: int, default: 0, description: Seconds that a running setting lasts.}
      service: {description: A service.}
      port: {description: "A port or range with its protocol, such as 80/tcp."}
      protocol: {description: A protocol.}
      rich_rule: {description: A rule in firewalld's rich language.}
      source: {description: A source network.}
      interface: {description: An interface.}
      icmp_block: {description: An ICMP type to block.}
      icmp_block_inversion: {type: bool, description: Block every ICMP type but those listed.}
      masquerade: {type: bool, description: Masquerading.}
      forward: {type: bool, description: Forwarding within the zone.}
      target: {choices: [default, ACCEPT, DROP, "%%REJECT%%"], description: What happens to traffic that nothing matches.}
      port_forward:
        type: list
        elements: dict
        description: One port to forward.
        options:
          port: {required: true, description: The port that traffic comes to.}
          proto: {required: true, choices: [udp, tcp], description: The protocol.}
          toport: {required: true, description: The port that it goes to.}
          toaddr: {description: The address that it goes to.}
    mutually_exclusive: [[icmp_block, icmp_block_inversion, service, protocol, port, port_forward, rich_rule, interface, forward, masquerade, source, target]]
    required_by: {interface: [zone], target: [zone], source: [permanent]}
    needs:
      exec:
        - {argv: [firewall-cmd, --query-*, ...], query: true}
        - {argv: [firewall-cmd, --get-*, ...], query: true}
        - {argv: [firewall-offline-cmd, --query-*, ...], query: true}
        - {argv: [firewall-offline-cmd, --get-*, ...], query: true}
        - {argv: [firewall-cmd, ...]}
        - {argv: [firewall-offline-cmd, ...]}
    examples: |
      - firewalld: {service: https, state: enabled, permanent: true, immediate: true}
