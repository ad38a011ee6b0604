modules:
  cron:
    description: Keep a job or a variable in a crontab.
    check_mode: true
    options:
      name: {required: true, description: "The job's label, or the variable's name."}
      job: {aliases: [value], description: "The command, or the variable's value."}
      state: {default: present, choices: [absent, present], description: Whether the entry should exist.}
      user: {description: "Whose table to edit; with `cron_file`, who runs the job."}
      cron_file: {type: path, description: "A file to edit instead, absolute or in /etc/cron.d."}
      minute: {default: "*", description: The minute field.}
      hour: {default: "*", description: The hour field.}
      day: {default: "*", aliases: [dom], description: The day of the month.}
      month: {default: "*", description: The month field.}
      weekday: {default: "*", aliases: [dow], description: The day of the week.}
      special_time: {choices: [reboot, yearly, annually, monthly, weekly, daily, hourly], description: A named time in place of the five fields.}
      disabled: {type: bool, default: false, description: Keep the job as a comment.}
      env: {type: bool, default: false, description: The entry is a variable.}
      insertafter: {description: Put a new variable after this one.}
      insertbefore: {description: Put a new variable before this one.}
      backup: {type: bool, default: false, description: Save the old table in /tmp.}
    mutually_exclusive: [[insertafter, insertbefore]]
    returns:
      jobs: The labels of all jobs in the table.
      envs: The names of all its variables.
      backup_file: Where the old table was saved.
    needs:
      write: [/etc/cron.d/**, "{cron_file}", /tmp/crontab*]
      exec:
        - {argv: [crontab, -l], query: true}
        - {argv: [crontab, -u, "{user}", -l], query: true}
        - {argv: [crontab, "-"]}
        - {argv: [crontab, -u, "{user}", "-"]}
    examples: |
      - cron: {name: backup, hour: "2", minute: "5", job: /usr/local/bin/backup}
