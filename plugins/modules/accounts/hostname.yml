modules:
  hostname:
    description: Set the host's name.
    check_mode: true
    options:
      name: {required: true, description: The name.}
      use:
        description: How the system keeps its name; detected if unset.
        choices: [alpine, debian, freebsd, generic, macos, macosx, darwin, openbsd, openrc, redhat, sles, solaris, systemd]
    returns:
      name: The name.
      ansible_facts: The host's new hostname, nodename, fqdn and domain.
    notes:
      - Only the Linux values of `use` work; the others are refused.
    needs:
      read: [/run/systemd/system]
      write: [/etc/hostname, /etc/HOSTNAME, /etc/sysconfig/network, /etc/conf.d/hostname]
      exec:
        - {argv: [grep, -saH, ^, ...], query: true}
        - {argv: [getent, "*hosts", "--", "*"], query: true}
        - {argv: [hostnamectl, --pretty, --static, set-hostname, "--", "{name}"]}
        - {argv: [hostnamectl, --transient, set-hostname, "--", "{name}"]}
        - {argv: [hostname, -F, /etc/hostname]}
      facts: [ansible_hostname, ansible_nodename, ansible_fqdn, ansible_domain]
    examples: |
      - hostname: {name: web1}
