filters:
  to_datetime:
    description: Reads a date and time by a format.
    pure: true
  strftime:
    description: Formats a Unix time, by default now, in the controller's time zone or in UTC.
    needs:
      controller: {env: [TZ], read: [/etc/localtime, "/usr/share/zoneinfo/**"]}
