# The helper is a Perl process that stays beside the shell and does the work of
# stat, readlink, cat and sha1sum, each of which costs a millisecond or two to start.
# Nothing depends on it: without it, or where it declines, those programs run.
# Descriptor 7 takes its requests, and 8 gives its statuses.

# _helper_start makes the pipes from here-documents, which need no disk.
_helper_start() {
	_helper=0
	[ -n "$_helper_text" ] && _locate perl "$_login_path" || return
	# A host without Perl must not run a stranger's file from the working folder.
	case $_to in /*) ;; *) return ;; esac
	command exec 9<<PIPE 8<<PIPE
.
PIPE
.
PIPE
	# Descriptor 7 reads as well, so that asking a dead helper raises no SIGPIPE.
	if [ -p /proc/self/fd/9 ] && read -r _c <&9 && read -r _c <&8 &&
		command exec 7<>/proc/self/fd/9 9>/proc/self/fd/8; then
		PERL5OPT= PERLIO= "$_to" -C0 -e "$_helper_text" </proc/self/fd/7 >&9 2>&9 4>&- 5<&- 6<&- 7<&- 8<&- 9>&- &
		_helper=$!
		# bash would announce the death of a job in the middle of some answer.
		[ -z "${BASH_VERSION-}" ] || disown $_helper
	fi
	exec 9>&-
	[ $_helper != 0 ] && read -r _c <&8 && [ "$_c" = ready ] || _helper_stop
}

_helper_stop() {
	exec 7<&-
	# bash cannot wait for what it has disowned, but sees its pipe close.
	[ "${_helper:-0}" = 0 ] || { while read -r _c; do :; done <&8; wait $_helper 2>/dev/null; }
	exec 8<&-
	_helper=0
}

# _ask WORD... fails with 2 if the helper has printed nothing, and otherwise as it says.
_ask() {
	[ -n "$_helper" ] || _helper_start 2>/dev/null
	_c=$*
	# A request must fit the pipe, whether or not the helper lives to read it.
	[ $_helper != 0 ] && [ ${#_c} -lt 4000 ] || return 2
	printf '%s\0' $# "$@" >&7
	read -r _c <&8
	case $_c in +[012]) return ${_c#+} ;; +*) exit ;; esac # half an answer cannot be taken back
	_helper_stop
	return 2
}
