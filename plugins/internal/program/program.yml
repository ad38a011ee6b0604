# The commonest queries of the modules that run programs. Unlike a user's script,
# none leaves a process behind or chooses a status from 129 to 192.
plain_programs: [capsh, date, dpkg-query, file, getent, grep, ip, lsattr, stat, uname]
