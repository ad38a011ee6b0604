filters:
  regex_replace:
    description: Replaces the matches of a regular expression.
    pure: true
  regex_search:
    description: Gives the first match of a regular expression, or chosen groups of it.
    pure: true
  regex_findall:
    description: Lists the matches of a regular expression.
    pure: true
  regex_escape:
    description: Escapes text so that a regular expression matches it literally.
    pure: true
tests:
  match:
    description: A regular expression matches at the start of the text.
    pure: true
  search:
    description: A regular expression matches somewhere in the text.
    pure: true
  regex:
    description: A regular expression matches in the way that match_type names.
    pure: true
