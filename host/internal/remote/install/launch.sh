# _launch starts the executor, after an upload if no copy can be trusted. It always ends the
# shell, so that no upload is ever read as script. Whole-line comments and indentation are not sent.
# The controller defines _pick, and sets _folders, _distrust and the positional parameters.

# _enter FOLDER goes there if it is ours and no link. From then on, no other user can swap it for another.
_enter() { [ ! -L "$1" ] && cd -P "$1" && [ -O . ] && [ ! -L "$1" ] && [ . -ef "$1" ]; } 2>/dev/null

_intact() {
	_sum=$(cksum <"$1") || _sum=$(sha256sum <"$1")
	case $_sum in "$_crc "*"$_size" | "$_sha "*) ;; *) return 1 ;; esac
} 2>/dev/null

# An ACL that lets others in shows in the group's bits.
_trusted() {
	[ -f "$_name" ] && [ ! -L "$_name" ] && [ -O "$_name" ] && [ -x "$_name" ] || return
	case $(ls -ldn . "$_name") in drwx--[-S]---*"$_newline"-r-x------*) _intact "$_name" ;; *) return 1 ;; esac
}

_go() {
	_m start
	PATH=$_path
	unset OLDPWD
	exec "./$_name" "$_cwd" "$@"
}

# _receive takes the upload, and says in $_why what went wrong.
_receive() {
	_why='programs may not run there'
	(umask 077 && set -C && true >"$_new") && chmod 700 "$_new" && "./$_new" || return
	_why='it has no room'
	echo >"$_new" && true >"$_new" && (umask 077 && set -C && true >"$_new.in") || return
	_unpack=cat
	! command -v gzip >/dev/null || _unpack='gzip -d'
	_m
	printf %s "$PWD/$_new.in"
	_m want "$_arch" $_unpack
	read -r _how _bytes || exit
	if [ "$_how" = sent ]; then
		$_unpack <"$_new.in" >"$_new"
	else
		_m ready
		head -c "$_bytes" | { $_unpack >"$_new"; cat >/dev/null; }
	fi && _intact "$_new" && chmod 500 "$_new" || return
	_why='the host does not let it run'
	"./$_new" </dev/null >/dev/null || _final=1
	[ -z "$_final" ] && mv -f "$_new" "$_name"
} 2>/dev/null

_clear() {
	for _old in executor-*; do
		case " $_names " in *" $_old "*) ;; *) rm -f "$_old" ;; esac
	done
	# Another run may be uploading.
	for _old in upload-*; do
		_pid=${_old#upload-}
		kill -0 "${_pid%%-*}" || rm -f "$_old"
	done
} 2>/dev/null

_install() {
	_why='it cannot be made, or is not ours'
	(umask 077 && mkdir "$1") 2>/dev/null
	_enter "$1" && chmod 700 . || return
	[ ! -d "$_name" ] || [ -L "$_name" ] || rm -rf "$_name"
	[ ! -L "$_name" ] || rm -f "$_name"
	trap 'rm -f "$_new" "$_new.in"' EXIT
	trap 'exit 1' HUP PIPE TERM
	_receive
	_done=$?
	rm -f "$_new" "$_new.in"
	trap - EXIT HUP PIPE TERM
	[ $_done = 0 ] || { rmdir "$1" 2>/dev/null; return 1; }
	_clear
	return 0
}

# _folder NAME sets $_dir. A home that is another user's is not ours to write in.
_folder() {
	case $1 in
	home) _dir=$HOME/.wasible-executor && [ -O "$HOME" ] && case $HOME in /?*) ;; *) false ;; esac ;;
	*) _dir=$1/wasible-executor-${_user##*/} ;;
	esac
}

_launch() {
	_path=${PATH-} _cwd=$PWD _user=${USER:-${LOGNAME:-user}} _final= _newline='
'
	PATH=/usr/bin:/bin${PATH:+:$PATH}
	_system=$(uname -sm 2>/dev/null)
	_pick "$_system" || { _m; echo "there is none for ${_system:-a host without uname}"; _m unable; exit; }
	for _place in $_folders; do
		[ -z "$_distrust" ] && _folder "$_place" && _enter "$_dir" && _trusted && _go "$@"
	done
	_m
	{ command -v cksum || command -v sha256sum; } >/dev/null && command -v head >/dev/null ||
		{ echo 'the host lacks head, or both cksum and sha256sum'; _m unable; exit; }
	_new=upload-$$-$_new _reasons=
	for _place in $_folders; do
		_folder "$_place" || continue
		_install "$_dir" && _go "$@"
		_reasons="$_reasons${_reasons:+; }$_dir: $_why"
		[ -z "$_final" ] || break
	done
	_m
	echo "$_reasons"
	_m unable
	exit
}
