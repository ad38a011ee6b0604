modules:
  async_status:
    description: Report on a task that was started with `async`.
    read_only: true
    reports_jobs: true
    check_mode: true
    options:
      jid: {required: true, description: The task's `ansible_job_id`.}
      mode: {default: status, choices: [status, cleanup], description: "Report on the job, or erase its files."}
    returns:
      ansible_job_id: The job.
      started: 1 once the job has started.
      finished: 1 once it has ended; its own return values then come too.
      erased: The file that `cleanup` removed.
    needs:
      write: ["**"] # the job folder is a setting
      exec:
        - {argv: [getent, passwd, "*"], query: true}
        - {argv: [dscacheutil, -q, user, ...], query: true}
        - {argv: [date, "+%z"], query: true}
      env: ["*"]
      vars: [ansible_async_dir]
      controller: {env: [ANSIBLE_ASYNC_DIR]}
    examples: |
      - async_status: {jid: "{{ job.ansible_job_id }}"}
        register: status
        until: status is finished
