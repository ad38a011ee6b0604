# The frame of a kept shell. Whole-line comments and indentation are not sent.
#
# Output is a series of sections, each ended by a mark: $_N, which is random,
# then words and a newline. Descriptors 1, 2 and 3 are that stream; 4 is the
# real stderr, which only users' commands write to. Every name starts with _,
# to stay clear of the login environment.
exec 3>&1 4>&2 2>&1
_login_path=${PATH-} _login_lc=${LC_ALL-} _login_has_lc=${LC_ALL+1}
export LC_ALL=C PATH="${PATH:+$PATH:}/usr/bin:/bin"
_bad= _why= _bye= _linger= _tmp= _staging= _base= _accounts= _id= _helper=
_umask=$(umask)
# Like Ansible, leave a folder that the user whom we have become may not read.
for _p in "$PWD" "${HOME-}" /tmp /; do [ -r "$_p" ] && cd -P "$_p" 2>/dev/null && break; done
unset OLDPWD
_cwd=$PWD

_m() { printf '%s%s\n' "$_N" "$*"; }

# _no CODE MESSAGE fails an operation.
_no() { _why=$1; printf '%s\n' "$2"; return 1; }

_unstage() { [ -z "$_tmp" ] || rm -f "$_tmp"; [ -z "$_staging" ] || rm -rf "$_staging"; _tmp= _staging=; }

# _end CHANGE closes an operation with the status of the command before it.
# A failed change skips the rest of the batch. $_bye retires the shell.
_end() {
	if [ $? = 0 ]; then _why=ok; else _why=${_why:-failed} _bad=$1; _unstage; fi
	_m end $_why $_bye
	_why=
	[ -n "$_bye" ] || return 0
	# The task goes on in another shell, and still needs its temporary folders.
	_base=
	_helper_stop
	# Dropbear passes on no more output once the shell is gone, and the command's children may have some.
	if [ -n "$_linger" ] && [ -z "$_tty" ]; then exec >&- 2>&- 3>&- 4>&-; while read -r _c; do :; done; fi
	exit
}

# A terminal's hangup may follow the signal that began the exit, and must not cut the tidying short.
_tidy() { trap '' HUP PIPE TERM; _unstage; [ -z "$_base" ] || rm -rf "$_base/wasible-$_tag-$$-"*; _helper_stop; }
trap _tidy EXIT
trap 'trap "" PIPE; exit 1' HUP PIPE TERM

# _watch COMMAND runs it on the files that decide what a new session looks like.
_watch() {
	"$@" /etc/passwd /etc/group /etc/shadow /etc/nsswitch.conf /etc/login.defs /etc/environment \
		/etc/default/locale /etc/sudoers /etc/sudoers.d /etc/sudoers.d/* /etc/doas.conf /etc/doas.d /etc/doas.d/* \
		/etc/security/limits.conf /etc/security/limits.d /etc/security/limits.d/* /etc/security/pam_env.conf \
		/etc/pam.d /etc/profile /etc/profile.d /etc/profile.d/* /etc/bash.bashrc /etc/bashrc \
		~/.bashrc ~/.profile ~/.bash_profile ~/.zshenv ~/.ssh/environment
}

_older() { for _p; do [ "$_p" -ot /dev/fd/6 ] || [ ! -e "$_p" ] || return; done; }

# The here-document on descriptor 6 is a time stamp that needs no disk.
_survey() {
	command exec 6<<STAMP
.
STAMP
	_now=$(_watch stat -Lc '%i %s %y %z' 2>/dev/null)
}

# _fresh retires the shell if a new one would differ from it. It starts a
# program only when something has been written to since the last look.
_fresh() {
	if [ . -ef "$_cwd" ]; then
		_watch _older /etc && return
		_survey
		[ "$_now" != "$_accounts" ] || return 0
	fi
	_m stale
	exit
}

_hello() {
	_survey 2>/dev/null
	_accounts=$_now
	_m
	printf '%s\0' "$$" "$_umask" "$_cwd" "${HOME-}"
	_m hello
	[ -n "$_tty" ] || _m >&4
}

# _take SIZE passes on content that follows the script on stdin. The controller
# sends none until the mark, or the shell would have read it as script.
_take() { _m ready >&3; head -c "$1"; }
