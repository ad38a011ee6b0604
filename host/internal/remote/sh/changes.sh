# Every path has a slash in it and no dash at its start. Where a function takes
# MODE and OWNER (as chown has it), either may be empty.

# _set PATH MODE OWNER. chown comes first, since it clears setuid.
_set() { { [ -z "$3" ] || chown -- "$3" "$1"; } && { [ -z "$2" ] || chmod "$2" "$1"; }; }

# _create PATH makes a new, private file, which goes if the operation fails.
_create() {
	umask 077
	set -C
	true >"$1" && _tmp=$1
	_r=$?
	set +C
	umask "$_umask"
	return $_r
}

# _sweep FOLDER removes what was staged there by shells that no longer live.
_sweep() {
	for _p in "$1/.wasible-$_tag-"*; do
		[ -e "$_p" ] || [ -L "$_p" ] || continue
		_c=${_p##*/.wasible-$_tag-}
		[ -d "/proc/${_c%%-*}" ] || kill -0 "${_c%%-*}" || rm -rf "$_p"
	done 2>/dev/null
}

# _open_staging FOLDER NAME FILE... opens a staging folder if all the files are new. Until _commit_dir,
# writes are only staged, there. Otherwise each goes its usual way.
_open_staging() {
	_folder=$1 _c=$1/.wasible-$_tag-$$-$2
	shift 2
	[ ! -e /sys/fs/selinux/enforce ] || return
	for _p; do [ ! -e "$_folder/$_p" ] && [ ! -L "$_folder/$_p" ] || return; done
	umask 077
	mkdir "$_c" 2>/dev/null && _staging=$_c && _m staging
	umask "$_umask"
}

# _commit_dir MODE OWNER DEFAULT-MODE FILE...
_commit_dir() {
	[ -n "$_staging" ] || return 0
	(
		_mode=${1:-$3} _owner=$2
		shift 3
		cd -P "$_staging" && { [ -z "$_owner" ] || chown -- "$_owner" "$@"; } && chmod "$_mode" "$@" && exec mv -f "$@" ..
	) && _unstage && _m landed
}

# _stage PATH FOLLOW NAME IN-PLACE sets $_dest and creates $_tmp beside it.
_stage() {
	_dest=$1 _beside=1
	[ -z "$_staging" ] || { _create "$_staging/${1##*/}"; return; }
	if [ "$2" = 1 ] && [ -L "$1" ]; then _resolve "$1" || return; _dest=$_to; fi
	[ ! -d "$_dest" ] || [ -L "$_dest" ] || _no failed ': Is a directory' || return
	[ "$4" = 1 ] || { _create "${_dest%/*}/.wasible-$_tag-$$-$3"; return; }
	_create "${_dest%/*}/.wasible-$_tag-$$-$3" 2>/dev/null && return
	_beside=
	_scratch && _create "$_base/wasible-$_tag-$$-$3"
}

# _receive SIZE OFFER stages bulk content. With OFFER, the controller may first
# try to put it there by SFTP. Unless all of it was read, the shell retires.
_receive() {
	_c=stdin
	[ "$2" = 0 ] || { _m; printf %s "$_tmp"; _m staged; read -r _c; } || return
	case $_c in stdin) _take "$1" >>"$_tmp" ;; sent) ;; *) false ;; esac || return
	[ "$(stat -c %s "$_tmp")" = "$1" ] || _no failed 'the content was cut short' || return
	_bye=
}

# _apply_attrs MODE OWNER DEFAULT-MODE gives the staged file its attributes. GNU cp
# also carries over ACLs and the SELinux context. Only root can keep any owner.
_apply_attrs() {
	[ -z "$_staging" ] || return 0
	if [ ! -e "$_dest" ] || [ -L "$_dest" ]; then
		_set "$_tmp" "${1:-$3}" "$2"
		return
	fi
	if cp --attributes-only --preserve=all "$_dest" "$_tmp" 2>/dev/null; then
		touch "$_tmp" && _set "$_tmp" "$1" "$2"
		return
	fi
	_old=$(stat -c '%u:%g %a' "$_dest") || return
	_mode=${_old#* } _old=${_old% *}
	chown "$_old" "$_tmp" 2>/dev/null || chown ":${_old#*:}" "$_tmp" 2>/dev/null
	[ ! -e /sys/fs/selinux/enforce ] || chcon --reference="$_dest" "$_tmp" 2>/dev/null
	_set "$_tmp" "${1:-$_mode}" "$2"
}

_unchanged() {
	_sum=absent
	[ ! -e "$_dest" ] || _sum=$(sha1sum <"$_dest") || return
	[ "${_sum%% *}" = "$1" ] || _no conflict 'the file has changed since it was read'
}

# _backup PATH NUMBER
_backup() {
	[ -f "$1" ] || return 0
	_c=$1.$2.$(date +%Y-%m-%d@%H:%M:%S)~
	cp -p "$1" "$_c" || { rm -f "$_c"; return 1; }
	_m
	printf %s "$_c"
	_m backup
}

# _move FROM TO is rename(2): it never moves a file into a folder.
_move() {
	[ -d "$2" ] || { mv -f "$1" "$2"; return; }
	[ -L "$2" ] || { mv -fT "$1" "$2"; return; }
	mv -fT "$1" "$2" 2>/dev/null || { [ -w "${2%/*}/" ] && rm -f "$2" && mv -f "$1" "$2"; }
}

# _commit IN-PLACE MODE OWNER
_commit() {
	[ -z "$_staging" ] || { _tmp=; return; }
	[ -e "$_dest" ] && _new= || _new=1
	if [ -n "$_beside" ] && _move "$_tmp" "$_dest"; then
		_tmp=
		[ -z "$_new" ] || [ ! -e /sys/fs/selinux/enforce ] || restorecon "$_dest" 2>/dev/null
		return 0
	fi
	[ "$1" = 1 ] && cat "$_tmp" >"$_dest" && _set "$_dest" "$2" "$3" && _unstage
}

# _mkdir PATH PARENTS MODE OWNER
_mkdir() {
	[ ! -d "$1" ] || return 0
	if [ "$2" = 1 ] && [ ! -e "${1%/*}/" ]; then _mkdir "${1%/*}" 1 "$3" "$4" || return; fi
	# Another task may have made it meanwhile.
	mkdir ${3:+-m "$3"} "$1" || { [ -d "$1" ]; return; }
	_set "$1" "${4:+$3}" "$4" || { rmdir "$1"; return 1; }
}

# _remove PATH RECURSIVE
_remove() {
	if [ ! -e "$1" ] && [ ! -L "$1" ]; then
		! _hidden "$1" || _no permission ': Permission denied'
	elif [ "$2" = 1 ]; then
		rm -rf "$1"
	elif [ -d "$1" ] && [ ! -L "$1" ]; then
		rmdir "$1"
	else
		rm -f "$1"
	fi
}

# _link PATH FROM NAME LN-OPTION
_link() {
	[ ! -d "$1" ] || [ -L "$1" ] || _no failed ': Is a directory' || return
	[ -e "$1" ] || [ -L "$1" ] || { ln $4 -- "$2" "$1"; return; }
	_tmp=${1%/*}/.wasible-$_tag-$$-$3
	ln $4 -- "$2" "$_tmp" || return
	# mv refuses to rename a hard link onto its twin.
	if [ -z "$4" ] && [ ! -L "$1" ] && [ "$_tmp" -ef "$1" ]; then _unstage; return; fi
	_move "$_tmp" "$1" && _tmp=
}

_rename() { { [ -L "$1" ] || _present "$1"; } && _move "$1" "$2"; }

# _attrs PATH FOLLOW MODE OWNER leaves in $_h the option that spares a link's target.
_attrs() {
	_h=
	[ "$2" = 1 ] || [ ! -L "$1" ] || { _h=-h; [ -z "$4" ] || chown -h -- "$4" "$1"; return; }
	_present "$1" && _set "$1" "$3" "$4"
}

# _time PATH OPTION SECONDS. BusyBox takes no fraction.
_time() { touch -c $_h "$2" -d "@$3" "$1" 2>/dev/null || touch -c $_h "$2" -d "@${3%.*}" "$1"; }

# _scratch picks $_base: a folder with room, from which programs may run.
_scratch() {
	[ ! -d "$_base" ] || return 0
	for _base in "${TMPDIR-}" /var/tmp /tmp "${HOME-}" /dev/shm; do
		case $_base in /*) ;; *) continue ;; esac
		_create "$_base/wasible-$_tag-$$-$_probe" 2>/dev/null || continue
		echo 2>/dev/null >>"$_tmp" && chmod 700 "$_tmp" && [ -x "$_tmp" ] && { _unstage; return; }
		_unstage
	done
	_base=
	_no failed 'no temporary folder has room and lets programs run: tried $TMPDIR, /var/tmp, /tmp, $HOME and /dev/shm'
}

_temp() { _scratch && mkdir -m 700 "$_base/wasible-$_tag-$$-$1" && printf %s "$_base/wasible-$_tag-$$-$1"; }
