# The frame of a batch's shell. Whole-line comments and indentation are not sent.
#
# Output is a series of sections, each ended by a mark that _m prints. Descriptors 1, 2 and 3
# are that stream; 4 is the real stderr, which only users' commands write to. Every name
# starts with _, to stay clear of the login environment.
exec 3>&1 4>&2 2>&1
_login_path=${PATH-} _login_lc=${LC_ALL-} _login_has_lc=${LC_ALL+1}
export LC_ALL=C PATH="${PATH:+$PATH:}/usr/bin:/bin"
_why= _staging= _base= _deaf=
_umask=$(umask)
# Like Ansible, leave a folder that the user whom we have become may not read.
for _p in "$PWD" "${HOME-}" /tmp /; do [ -r "$_p" ] && cd -P "$_p" 2>/dev/null && break; done
unset OLDPWD
_cwd=$PWD

# _no CODE MESSAGE fails an operation.
_no() { _why=$1; printf '%s\n' "$2"; return 1; }

_unstage() { [ -z "$_staging" ] || rm -rf "$_staging"; _staging=; }

# _end closes an operation with the status of the command before it.
# With $_deaf, content may be left on the input, and must not be read as script.
_end() {
	if [ $? = 0 ]; then _why=ok; else _why=${_why:-failed}; fi
	_unstage
	_m end $_why $_deaf
	_why=
	[ -z "$_deaf" ] || exit
}

# A terminal's hangup may follow the signal that began the exit, and must not cut the tidying short.
trap 'trap "" HUP PIPE TERM; _unstage' EXIT
trap 'trap "" PIPE; exit 1' HUP PIPE TERM

# The mark on stderr shows whether that is a stream of its own.
_hello() {
	_m joined >&4
	printf '%s\0' "$$" "$_umask" "$_cwd" "${HOME-}"
	_m hello
}

# _take SIZE passes on content that follows the script on stdin. The controller
# sends none until the mark, or the shell would have read it as script.
_take() { [ "$1" = 0 ] || { _m ready >&3; head -c "$1"; }; }
