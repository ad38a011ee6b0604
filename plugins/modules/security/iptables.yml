modules:
  iptables:
    description: Change the running iptables rules; nothing is saved.
    check_mode: true
    options:
      table: {default: filter, choices: [filter, nat, mangle, raw, security], description: The table.}
      chain: {description: The chain.}
      state: {default: present, choices: [absent, present], description: "Whether the rule, or the chain, should exist."}
      action: {default: append, choices: [append, insert], description: Where a new rule goes.}
      rule_num: {description: The position for `insert`.}
      ip_version: {default: ipv4, choices: [ipv4, ipv6, both], description: The address family.}
      chain_management: {type: bool, default: false, description: Create or delete the chain itself.}
      flush: {type: bool, default: false, description: "Empty the chain, or the whole table."}
      policy: {choices: [ACCEPT, DROP, QUEUE, RETURN], description: The chain's policy.}
      wait: {description: Seconds to wait for the tables' lock.}
      numeric: {type: bool, default: false, description: It has no effect; names are never looked up.}
      protocol: {description: "The protocol to match; here and below, a leading ! negates."}
      source: {description: The source address.}
      destination: {description: The destination address.}
      src_range: {description: A range of source addresses.}
      dst_range: {description: A range of destination addresses.}
      source_port: {description: The source port or range.}
      destination_port: {description: The destination port or range.}
      destination_ports: {type: list, elements: str, default: [], description: Several destination ports.}
      in_interface: {description: The interface that a packet came in on.}
      out_interface: {description: The interface that it leaves by.}
      fragment: {description: Match later fragments.}
      match: {type: list, elements: str, default: [], description: Match extensions to load.}
      tcp_flags:
        type: dict
        description: TCP flags to match.
        options:
          flags: {type: list, elements: str, description: The flags to look at.}
          flags_set: {type: list, elements: str, description: Those of them that must be set.}
      syn: {default: ignore, choices: [ignore, match, negate], description: Match packets that open a connection.}
      ctstate: {type: list, elements: str, default: [], description: Connection states to match.}
      match_set: {description: An ipset to match.}
      match_set_flags: {choices: [src, dst, "src,dst", "dst,src", "dst,dst", "src,src"], description: Which addresses to look up in it.}
      limit: {description: The highest average rate of matches.}
      limit_burst: {description: The largest burst of matches.}
      uid_owner: {description: The user that sent the packet.}
      gid_owner: {description: The group that sent the packet.}
      icmp_type: {description: The ICMP type.}
      jump: {description: The rule's target.}
      goto: {description: A chain to go on in without returning.}
      gateway: {description: Where TEE sends its copy.}
      reject_with: {description: The error that REJECT answers with.}
      log_prefix: {description: The text before each log line.}
      log_level: {choices: ["0", "1", "2", "3", "4", "5", "6", "7", emerg, alert, crit, error, warning, notice, info, debug], description: The level to log at.}
      to_destination: {description: The address for DNAT.}
      to_source: {description: The address for SNAT.}
      to_ports: {description: The ports for REDIRECT or MASQUERADE.}
      set_dscp_mark: {description: The DSCP value to set.}
      set_dscp_mark_class: {description: The DSCP class to set.}
      set_counters: {description: The rule's first packet and byte counts.}
      comment: {description: A comment on the rule.}
    mutually_exclusive: [[set_dscp_mark, set_dscp_mark_class], [flush, policy]]
    required_if: [[jump, TEE, [gateway]], [jump, tee, [gateway]]]
    required_by: {match_set: [match_set_flags]}
    returns:
      rule: The rule's arguments.
    needs:
      exec:
        - {argv: [iptables, -t, "*", -C, ...], query: true}
        - {argv: [iptables, -t, "*", -L, ...], query: true}
        - {argv: [ip6tables, -t, "*", -C, ...], query: true}
        - {argv: [ip6tables, -t, "*", -L, ...], query: true}
        - {argv: [iptables, -t, ...]}
        - {argv: [ip6tables, -t, ...]}
    examples: |
      - iptables: {chain: INPUT, protocol: tcp, destination_port: "443", jump: ACCEPT}
