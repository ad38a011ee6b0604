name: duration
version: 1.0.0
description: Reads spans of time such as 1h30m.
filters:
  to_seconds:
    description: Gives the seconds in a span of whole weeks (w), days (d), hours (h), minutes (m) and seconds (s).
    pure: true
    examples: |
      {{ '1h 30m' | to_seconds }}
tests:
  duration:
    description: Whether to_seconds can read the text.
    pure: true
    examples: |
      {{ timeout is duration }}
