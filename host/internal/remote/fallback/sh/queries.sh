# _hidden PATH succeeds if a folder above the path may not be entered.
_hidden() {
	_up=$1
	while _up=${_up%/*}; [ -n "$_up" ] && [ "$_up" != . ] && [ ! -e "$_up" ]; do :; done
	[ -d "$_up" ] && [ ! -x "$_up" ]
}

# _access PATH leaves letters in $_flags, and fails if there is no such file.
_access() {
	_flags=-
	[ ! -L "$1" ] || _flags=l
	if [ -e "$1" ]; then
		_flags=${_flags}e
		[ ! -r "$1" ] || _flags=${_flags}r
		[ ! -w "$1" ] || _flags=${_flags}w
		[ ! -x "$1" ] || _flags=${_flags}x
	elif _hidden "$1"; then
		_flags=${_flags}h
	fi
	[ -e "$1" ] || [ -L "$1" ]
}

# _look PATH FOLLOW PROGRAM gives a file's records a section of their own.
_look() {
	_m
	# A file may come or go between the two; look again until they agree.
	while _access "$1" && ! stat -c "S$_format" "$1" 2>/dev/null; do
		_seen=$_flags
		_access "$1"
		[ "$_flags" != "$_seen" ] || break
	done
	_links "$2" "$1"
	[ -z "$3" ] || _sums "$3" "$1"
	_m look $_flags
}

_present() {
	[ -e "$1" ] && return
	if _hidden "$1"; then echo ': Permission denied'; else echo ': No such file or directory'; fi
	return 1
}

_readable() {
	_present "$1" || return
	[ ! -d "$1" ] || _no failed ': Is a directory' || return
	[ -r "$1" ] || _no permission ': Permission denied'
}

# _read PATH OFFSET LIMIT. The content has a section to itself.
_read() {
	_m data
	case $2,$3 in
	0,0) _e=$(cat "$1" 2>&1 >&3) ;;
	0,*) _e=$(head -c "$3" "$1" 2>&1 >&3) ;;
	*,0) _e=$(tail -c "+$(($2 + 1))" "$1" 2>&1 >&3) ;;
	*) _e=$({ tail -c "+$(($2 + 1))" "$1" | head -c "$3" >&3; } 2>&1) ;;
	esac
	_r=$?
	_m read
	[ $_r = 0 ] || _no '' "$_e"
}

# _list PATH FOLLOW PROGRAM FIND-OPTION... gives the records of a tree.
_list() {
	_present "$1" || return
	[ -d "$1" ] || _no failed ': Not a directory' || return
	[ -r "$1" ] && [ -x "$1" ] || _no permission ': Permission denied' || return
	(
		cd -P "$1" || exit
		_each="$_records
			stat -c \"S\$_format\" \"\$@\"; _links $2 \"\$@\"; ${3:+_sums $3 \"\$@\"}"
		[ "$2" = 1 ] && _how=-L || _how=
		shift 3
		_m tree
		find $_how . -mindepth 1 "$@" -exec /bin/sh -c "$_each" sh {} + 2>/dev/null
		# find also fails on a folder that it may not read; that is no reason to stop.
		_r=$?
		_m read
		[ $_r -le 1 ] || _no '' 'find cannot be run'
	)
}

_glob() { for _p; do if [ -e "$_p" ] || [ -L "$_p" ]; then printf '%s\0' "$_p"; fi; done; }

# _resolve PATH leaves it in $_to, absolute and without links.
_resolve() {
	case $1 in /*) _rest=$1 ;; *) _rest=$_cwd/$1 ;; esac
	_to= _hops=0
	while [ -n "$_rest" ]; do
		_c=${_rest%%/*}
		case $_rest in */*) _rest=${_rest#*/} ;; *) _rest= ;; esac
		case $_c in
		'' | .) ;;
		..) _to=${_to%/*} ;;
		*)
			[ -L "$_to/$_c" ] || { _to=$_to/$_c; continue; }
			[ $((_hops += 1)) -le 40 ] || _no failed ': Too many levels of symbolic links' || return
			_c=$(readlink "$_to/$_c" && echo .) || _no permission ': Permission denied' || return
			_rest=${_c%?.}/$_rest
			case $_rest in /*) _to= ;; esac
			;;
		esac
	done
	_to=${_to:-/}
}

# _locate NAME FOLDERS leaves a program's path in $_to. It fails with 1 if there
# is no such file, and with 2 if there is one that cannot be run.
_locate() {
	case $1 in */*) _rest=: ;; *) _rest=$2: ;; esac
	_r=1
	while [ -n "$_rest" ]; do
		_c=${_rest%%:*} _rest=${_rest#*:}
		case $1 in */*) _to=$1 ;; *) _to=${_c:-.}/$1 ;; esac
		[ -e "$_to" ] || continue
		[ -f "$_to" ] && [ -x "$_to" ] && return
		_r=2
	done
	_to=
	return $_r
}
