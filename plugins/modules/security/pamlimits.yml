collection: community.general
modules:
  pam_limits:
    description: Set a resource limit in limits.conf.
    check_mode: true
    options:
      domain: {required: true, description: "A user, @group, range or *."}
      limit_type: {required: true, choices: [hard, soft, "-"], description: Which limit; - is both.}
      limit_item:
        required: true
        description: The resource.
        choices: [core, data, fsize, memlock, nofile, rss, stack, cpu, nproc, as, maxlogins, maxsyslogins, priority, locks, sigpending, msgqueue, nice, rtprio, chroot]
      value: {required: true, description: "A number, or unlimited."}
      use_max: {type: bool, default: false, description: Keep a higher value that is already there.}
      use_min: {type: bool, default: false, description: Keep a lower value that is already there.}
      comment: {default: "", description: A comment for the line.}
      dest: {default: /etc/security/limits.conf, description: The file.}
      backup: {type: bool, default: false, description: Keep a dated copy of the old file.}
    returns:
      msg: The limit's line.
      backup_file: The copy.
    needs:
      write: [/etc/security/limits.conf, "{dest}"]
    examples: |
      - pam_limits: {domain: app, limit_type: soft, limit_item: nofile, value: "65536"}
