collection: community.general
filters:
  to_milliseconds:
    description: Converts a duration such as "1h 30m" to milliseconds.
    pure: true
  to_seconds:
    description: Converts a duration such as "1h 30m" to seconds.
    pure: true
  to_minutes:
    description: Converts a duration such as "1h 30m" to minutes.
    pure: true
  to_hours:
    description: Converts a duration such as "1h 30m" to hours.
    pure: true
  to_days:
    description: Converts a duration such as "1h 30m" to days.
    pure: true
  to_weeks:
    description: Converts a duration such as "1h 30m" to weeks.
    pure: true
  to_months:
    description: Converts a duration such as "1h 30m" to months.
    pure: true
  to_years:
    description: Converts a duration such as "1h 30m" to years.
    pure: true
  to_time_unit:
    description: Converts a duration such as "1h 30m" to the unit given.
    pure: true
