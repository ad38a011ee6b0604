collection: community.general
modules:
  timezone:
    description: Set the time zone, and the zone of the hardware clock.
    check_mode: true
    options:
      name: {description: "The zone, such as Europe/Paris."}
      hwclock: {choices: [local, UTC], aliases: [rtc], description: The time that the hardware clock keeps.}
    required_one_of: [[hwclock, name]]
    returns:
      diff: The settings before and after.
    notes:
      - "`hwclock` is not tested against a real clock; the command lines follow timedatectl(1) and hwclock(8)."
    needs:
      read: [/run/systemd/system, /usr/share/zoneinfo/**]
      write: [/etc/localtime, /etc/timezone, /etc/sysconfig/clock]
      links: true
      exec:
        - {argv: [grep, -saH, ^, ...], query: true}
        - {argv: [ls, -ldn, /etc/localtime], query: true}
        - {argv: [timedatectl, set-timezone, "{name}"]}
        - {argv: [timedatectl, set-local-rtc, "*"]}
        - {argv: [hwclock, --systohc, "*"]}
    examples: |
      - timezone: {name: Europe/Paris}
