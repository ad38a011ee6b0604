collection: community.general
modules:
  ufw:
    description: Set the state, defaults, logging and rules of ufw.
    disruptive: true
    check_mode: true
    options:
      state: {choices: [disabled, enabled, reloaded, reset], description: What to do with the firewall.}
      default: {choices: [allow, deny, reject], aliases: [policy], description: The policy for traffic that no rule matches.}
      logging: {choices: ["on", "off", low, medium, high, full], description: How much to log.}
      direction: {choices: [in, incoming, out, outgoing, routed], description: The traffic that the rule or default is for.}
      rule: {choices: [allow, deny, limit, reject], description: The rule's action.}
      delete: {type: bool, default: false, description: Remove the rule.}
      route: {type: bool, default: false, description: The rule is for forwarded traffic.}
      insert: {type: int, description: The position of a new rule.}
      insert_relative_to: {default: zero, choices: [first-ipv4, first-ipv6, last-ipv4, last-ipv6, zero], description: What `insert` counts from.}
      interface: {aliases: [if], description: The interface; it needs `direction`.}
      interface_in: {aliases: [if_in], description: The interface that traffic comes in on.}
      interface_out: {aliases: [if_out], description: The interface that it leaves by.}
      log: {type: bool, default: false, description: Log new connections that match.}
      from_ip: {default: any, aliases: [from, src], description: The source address.}
      from_port: {description: The source port.}
      to_ip: {default: any, aliases: [dest, to], description: The destination address.}
      to_port: {aliases: [port], description: The destination port.}
      proto: {choices: [any, tcp, udp, ipv6, esp, ah, gre, igmp, vrrp], aliases: [protocol], description: The protocol.}
      name: {aliases: [app], description: An application profile in place of ports.}
      comment: {description: A comment on the rule.}
    mutually_exclusive: [[name, proto, logging], [direction, interface_in], [direction, interface_out]]
    required_one_of: [[state, default, rule, logging]]
    required_by: {interface: [direction]}
    returns:
      commands: The calls of ufw.
      msg: Its status afterwards.
    needs:
      exec:
        - {argv: [ufw, status, "*"], query: true}
        - {argv: [ufw, --dry-run, ...], query: true}
        - {argv: [grep, -h, "^### tuple", ...], query: true}
        - {argv: [ufw, ...]}
    examples: |
      - ufw: {rule: allow, port: "22", proto: tcp}
