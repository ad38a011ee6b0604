# Every path has a slash in it and no dash at its start. Where a function takes
# MODE and OWNER (as chown has it), either may be empty.

# _set PATH MODE OWNER. chown comes first, since it clears setuid. It does so even if nothing changes.
_set() {
	if [ -n "$3" ]; then
		_has=$(stat -Lc '%u:%U:/%g:%G:' "$1") || return
		_user=${3%%:*} _group=
		case $3 in *:*) _group=${3#*:} ;; esac
		case ":${_has%%:/*}::/:${_has#*:/}:" in *:"$_user":*/*:"$_group":*) ;; *) chown -- "$3" "$1" || return ;; esac
	fi
	[ -z "$2" ] || chmod "$2" "$1"
}

# _create PATH makes a new file. It is private unless its folder has a default ACL.
_create() { (umask 077 && set -C && true >"$1"); }

# _sweep FOLDER removes what was staged there by shells that no longer live.
_sweep() {
	for _p in "$1/.wasible-$_tag-"*; do
		[ -e "$_p" ] || [ -L "$_p" ] || continue
		_c=${_p##*/.wasible-$_tag-}
		[ -d "/proc/${_c%%-*}" ] || kill -0 "${_c%%-*}" || rm -rf "$_p"
	done 2>/dev/null
}

_open_staging() { mkdir -m 700 "$1" && _staging=$1; }

# _stage PATH FOLLOW NAME IN-PLACE sets $_dest and creates $_tmp near it. A private
# folder keeps the file private whatever a default ACL says, which no umask can.
_stage() {
	_dest=$1 _beside=1
	if [ "$2" = 1 ] && [ -L "$1" ]; then _resolve "$1" || return; _dest=$_to; fi
	[ ! -d "$_dest" ] || [ -L "$_dest" ] || _no failed ': Is a directory' || return
	if [ "$4" = 0 ]; then
		_open_staging "${_dest%/*}/.wasible-$_tag-$$-$3"
	elif ! _open_staging "${_dest%/*}/.wasible-$_tag-$$-$3" 2>/dev/null; then
		_beside=
		_scratch && _open_staging "$_base/wasible-$_tag-$$-$3"
	fi || return
	_tmp=$_staging/$3
	_create "$_tmp"
}

# _powerless fails if new content would inherit powers from the file that it replaces.
_powerless() { [ ! -u "$_dest" ] && [ ! -g "$_dest" ] && [ -z "$(getcap "$_dest" 2>/dev/null)" ] || _no powers ''; }

# _receive SIZE FILE
_receive() {
	_deaf=deaf
	_take "$1" >>"$2" || return
	[ "$(stat -c %s "$2")" = "$1" ] || _no failed 'the content was cut short' || return
	_deaf=
}

# _extended FROM TO. BusyBox has no program for extended attributes, among which are ACLs, but the host may.
_extended() {
	{ echo "# file: ${2##*/}"; getfattr -d -m - -e hex "$1" | grep -v -e '^#' -e '^security.ima=' -e '^security.evm='; } |
		(cd "${2%/*}/" && setfattr --restore=-)
	getfacl "$1" | setfacl --set-file=- "$2"
} 2>/dev/null

# _carry FROM TO WHAT copies ACLs and extended attributes, as far as the host has the programs.
_carry() {
	setfacl -b "$2"
	{ [ ! -d "$1" ] && cp --attributes-only --preserve=mode,xattr "$1" "$2"; } || _extended "$1" "$2"
	[ "$3" = all ] || setcap -r "$2"
	return 0
} 2>/dev/null

# _touch PATH MODE OWNER makes a file in its place, so that a default ACL decides who may use it.
_touch() {
	[ ! -e "$1" ] || _no conflict 'the file has changed since it was read' || return
	touch "$1" && { _set "$1" "$2" "$3" || { rm -f "$1"; false; }; }
}

# _dress MODE OWNER DEFAULT-MODE FROM CARRY gives the staged file its attributes. Only root can keep any owner.
# A new file inherits an ACL only where Ansible's does: away from the file system of its remote_tmp.
_dress() {
	if [ -e "$_dest" ] || [ ! -d "$HOME" ] || [ "$(stat -c %d "$_tmp")" = "$(stat -Lc %d "$HOME")" ]; then setfacl -b "$_tmp"; fi 2>/dev/null
	if [ ! -e "$_dest" ] || [ -L "$_dest" ]; then
		[ -z "$5" ] || _carry "$4" "$_tmp" "$5"
		_set "$_tmp" "${1:-$3}" "$2"
		return
	fi
	if cp --attributes-only --preserve=all "$_dest" "$_tmp" 2>/dev/null; then
		touch "$_tmp" && _set "$_tmp" "$1" "$2"
		return
	fi
	_old=$(stat -c '%u:%g %a' "$_dest") || return
	chown "${_old% *}" "$_tmp" 2>/dev/null || chown ":$(stat -c %g "$_dest")" "$_tmp" 2>/dev/null
	_extended "$_dest" "$_tmp"
	chmod "${_old#* }" "$_tmp" && _set "$_tmp" "$1" "$2"
}

# _hold leaves the staged file for a later script, which _resume starts.
_hold() { _m; printf '%s\0' "$_tmp" "$_dest" "$_beside"; _m held; _staging=; }
_resume() { _tmp=$1 _dest=$2 _beside=$3 _staging=${1%/*}; }

# _lock keeps other runs' edits out of the folder, for as long as descriptor 9 is open. As in the executor, it may give up.
_lock() {
	command -v flock >/dev/null && [ -r "${_dest%/*}/" ] || return 0
	exec 9<"${_dest%/*}/"
	for _try in 1 2 3 4 5; do for _try in 1 2 3 4 5 6 7 8 9 10; do flock -n 9 && return || sleep 0.1; done; done 2>/dev/null
	return 0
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
	_create "$_c" && cp -p "$1" "$_c" || { rm -f "$_c"; return 1; }
	cp --attributes-only --preserve=all "$1" "$_c" 2>/dev/null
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
	[ -e "$_dest" ] && _new= || _new=1
	if [ -n "$_beside" ] && _move "$_tmp" "$_dest"; then
		[ -z "$_new" ] || [ ! -e /sys/fs/selinux/enforce ] || restorecon "$_dest" 2>/dev/null
		return 0
	fi
	[ "$1" = 1 ] && chmod u+r "$_tmp" && true >>"$_dest" && _set "$_dest" "$2" "$3" && cat "$_tmp" >"$_dest" && _set "$_dest" "$2" "$3"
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
	_staging=${1%/*}/.wasible-$_tag-$$-$3
	ln $4 -- "$2" "$_staging" || return
	# mv refuses to rename a hard link onto its twin.
	if [ -z "$4" ] && [ ! -L "$1" ] && [ "$_staging" -ef "$1" ]; then _unstage; return; fi
	_move "$_staging" "$1"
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
	eval "set -- $_scratches"
	for _base; do
		case $_base in /*) ;; *) continue ;; esac
		_trial=$_base/wasible-$_tag-$$-$_probe
		_create "$_trial" 2>/dev/null || continue
		echo 2>/dev/null >>"$_trial" && chmod 700 "$_trial" && [ -x "$_trial" ] && rm -f "$_trial" && return
		rm -f "$_trial"
	done
	_base=
	_no scratch ''
}

_temp() { _scratch && mkdir -m 700 "$_base/wasible-$_tag-$$-$1" && printf %s "$_base/wasible-$_tag-$$-$1"; }
