modules:
  wait_for:
    description: Wait for a port, a file or some text, or just for a while.
    read_only: true
    needs:
      connect: ["*:{port}"]
      read: ["{path}", /proc/**]
      exec: [{argv: [getent, ahosts, ...], query: true}]
    options:
      host: {default: 127.0.0.1, description: The name or address to connect to from the host.}
      port: {type: int, description: The TCP port.}
      path: {type: path, description: A file to wait for instead.}
      state: {default: started, choices: [absent, drained, present, started, stopped], description: What to wait for; drained is a port without connections.}
      search_regex: {description: "A regular expression that the file, or what the server sends, must match."}
      timeout: {type: int, default: 300, description: Seconds after which to fail.}
      delay: {type: int, default: 0, description: Seconds before the first look.}
      sleep: {type: int, default: 1, description: Seconds between looks.}
      connect_timeout: {type: int, default: 5, description: Seconds to wait for one connection.}
      active_connection_states:
        {type: list, elements: str, default: [ESTABLISHED, FIN_WAIT1, FIN_WAIT2, SYN_RECV, SYN_SENT, TIME_WAIT], description: The TCP states that keep a port from being drained.}
      exclude_hosts: {type: list, elements: str, description: Peers whose connections do not count.}
      msg: {description: The message to fail with.}
    returns:
      elapsed: Seconds waited.
      match_groups: The groups that search_regex matched in a file.
      match_groupdict: Those of them that have names.
    examples: |
      - wait_for: {port: 6443, timeout: 60}
