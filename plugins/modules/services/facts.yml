modules:
  service_facts:
    description: List the services of systemd, OpenRC and /etc/init.d.
    read_only: true
    check_mode: true
    returns:
      ansible_facts: "services: for each service its name, state, status and source."
    needs:
      facts: [services]
      read: [/run/systemd/system]
      exec:
        - {argv: [systemctl, list-units, ...], query: true}
        - {argv: [systemctl, list-unit-files, ...], query: true}
        - {argv: [systemctl, show, ...], query: true}
        - {argv: [service, --status-all], query: true}
        - {argv: [rc-status, ...], query: true}
        - {argv: [rc-update, show], query: true}
    examples: |
      - service_facts:
      - debug: {var: "ansible_facts.services['ssh.service'].state"}
