modules:
  find:
    description: List the files that meet some conditions.
    read_only: true
    check_mode: true
    needs:
      read: ["/**"]
      exec:
        - {argv: [date, "+*"], query: true}
        - {argv: [iconv, -f, "{encoding}", -t, UTF-8, ...], query: true}
    notes: ["It may read anywhere because, with follow, it goes wherever links lead."]
    options:
      paths: {type: list, elements: path, required: true, aliases: [name, path], description: The folders to search.}
      patterns: {type: list, elements: str, default: [], aliases: [pattern], description: "Shell patterns, one of which the name must match."}
      excludes: {type: list, elements: str, aliases: [exclude], description: Patterns that the name must not match.}
      use_regex: {type: bool, default: false, description: Read the patterns as Python regular expressions.}
      file_type: {default: file, choices: [any, directory, file, link], description: The kind of file.}
      recurse: {type: bool, default: false, description: Search the folders below too.}
      depth: {type: int, description: How many levels to search.}
      hidden: {type: bool, default: false, description: Include names that start with a dot.}
      follow: {type: bool, default: false, description: Search the folders that links lead to.}
      age: {description: "At least this old, in s, m, h, d or w; if negative, at most."}
      age_stamp: {default: mtime, choices: [atime, ctime, mtime], description: The time that age is about.}
      size: {description: "At least this large, in b, k, m, g or t; if negative, at most."}
      mode: {type: raw, description: "Permissions, as quoted octal or in symbolic form."}
      exact_mode: {type: bool, default: true, description: "If false, any one bit of mode is enough."}
      contains: {description: A regular expression that must match at the start of some line.}
      read_whole_file: {type: bool, default: false, description: Search for contains anywhere in the text.}
      encoding: {description: "The files' encoding, for contains. Any but UTF-8 and latin-1 needs iconv on the host."}
      get_checksum: {type: bool, default: false, description: Give each file's checksum.}
      checksum_algorithm: {default: sha1, choices: [md5, sha1, sha224, sha256, sha384, sha512], description: The kind of checksum.}
      limit: {type: int, description: "Stop after so many matches, the shallowest first."}
    returns:
      files: "For each file, its path and much of what stat gives."
      matched: How many were found.
      examined: How many were looked at.
      skipped_paths: "What could not be searched, and why."
    examples: |
      - find: {paths: /var/log, patterns: "*.gz", age: 4w}
        register: old
