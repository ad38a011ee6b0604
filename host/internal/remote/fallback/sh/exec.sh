# Before each command the controller defines _enter, which sets its environment and folder.

_login() {
	PATH=$_login_path
	if [ -n "$_login_has_lc" ]; then LC_ALL=$_login_lc; else unset LC_ALL; fi
}

_cd() {
	_present "$1" || return
	[ -d "$1" ] || _no failed ': Not a directory' || return
	cd -P "$1" 2>/dev/null || _no permission ': Permission denied' || return
	unset OLDPWD
}

# _ready ARGV... enters the command's surroundings and finds its program.
_ready() {
	_login
	_enter || { _m unready; return 1; }
	_locate "$1" "$PATH" || { _m noprogram $?; return 1; }
}

# exec finds programs only, never a builtin, but would take a dash for an option.
_exec() {
	case $1 in -*) shift; set -- "$_to" "$@" ;; esac
	exec ${_setsid:+"$_setsid"} "$@"
}

# On a terminal a command stays in our session, for a sudo that insists on one.
_sessions() { _setsid=; [ -n "$_tty" ] || _setsid=$(command -v setsid) || :; }

# _relay gives the command a pipe of its own. It reads on when no one listens, for a command that is left to finish.
_relay() { cat 2>/dev/null || cat >/dev/null; }

# _report takes what the shell itself says of the command, such as "Killed", which tells a signal from a status above 128.
_report() {
	_signal=
	while read -r _c _r; do [ "$_c" != _status ] || break; _signal=signal; done
	_m status $_r $_signal >&3
}

_child() {
	{
		(trap - HUP PIPE TERM; exec >&6 2>&7 3>&- 4>&- 5<&- 6>&- 7>&- 9<&-; _ready "$@" && _exec "$@")
		echo "_status $?"
	} 2>&1 | _report
}

# _run SIZE ARGV... Our own processes outlast a TERM, to pass on the command's last words.
_run() {
	_size=$1
	shift
	(_ready "$@") || return
	[ -z "$_joined" ] || _spool || return
	_sessions
	[ "$_size" = 0 ] || _deaf=deaf
	_m run
	(
		trap '' HUP PIPE TERM
		{
			if [ "$_size" = 0 ]; then _child "$@" </dev/null; else _take "$_size" 2>/dev/null 6>&- 7>&- | _child "$@"; fi 7>&1 | _relay >&4 6>&-
		} 6>&1 | _relay
	)
	_m ran
	if [ -n "$_joined" ]; then cat <&5; _m stderr; else _m >&4; fi
}

# Where there is one stream, stderr waits in a file that has no name.
_spool() {
	_scratch && _c=$_base/wasible-$_tag-$$-$_probe && _create "$_c" && exec 4>>"$_c" 5<"$_c" && rm -f "$_c"
}

_children() {
	if [ -r "/proc/$1/task/$1/children" ]; then cat /proc/$1/task/*/children; else pgrep -P "$1"; fi 2>/dev/null
}

_family() { for _p in $(_children "$1"); do echo "$_p"; _family "$_p"; done; }

_lives() {
	for _p; do
		if read -r _c <"/proc/$_p/stat"; then case ${_c##*) } in Z*) ;; *) return 0 ;; esac; elif kill -0 "$_p"; then return 0; fi
	done 2>/dev/null
	return 1
}

# _stop PID... sends TERM, waits, and sends KILL. It fails, and does nothing, if one is a package manager.
_stop() {
	for _p; do
		{ read -r _c <"/proc/$_p/comm" || _c=$(ps -o comm= -p "$_p"); } 2>/dev/null
		case " $_managers " in *" ${_c:-/} "*) return 1 ;; esac
	done
	kill -TERM "$@"
	_waited=0
	while _lives "$@" && [ $((_waited += 1)) -le "$_grace" ]; do
		sleep 0.1 && _lives "$@" && sleep 0.9 || ! _lives "$@" || sleep 1
	done
	for _p; do ! _lives "$_p" || kill -KILL $(_family "$_p") "$_p"; done
	return 0
} 2>/dev/null

# _interrupt SHELL ends what another shell is running.
_interrupt() { _stop $(_family "$1") || _no left ''; }

# _detach PREFIX SECONDS SIZE ARGV...
_detach() {
	_job=$1 _limit=$2 _size=$3
	shift 3
	(_ready "$@") || return
	rm -f "$_job.rc" "$_job.out" "$_job.err" "$_job.in" "$_job.late" &&
		_create "$_job.out" && _create "$_job.err" && _create "$_job.in" && _receive "$_size" "$_job.in" || return
	_setsid=$(command -v setsid)
	(trap '' HUP; exec </dev/null >/dev/null 2>&1 3>&- 4>&- 5<&- 9<&-; _supervise "$@" &)
}

_supervise() {
	(exec <"$_job.in" >>"$_job.out" 2>>"$_job.err"; rm -f "$_job.in"; _ready "$@" && _exec "$@") &
	_worker=$! _guard=
	if [ "$_limit" != 0 ]; then
		(sleep "$_limit" && true >"$_job.late" && _stop $_worker $(_family $_worker)) &
		_guard=$!
	fi
	wait $_worker
	_r=$?
	if [ -e "$_job.late" ]; then _r=timeout; wait $_guard; elif [ -n "$_guard" ]; then kill -KILL $_guard $(_family $_guard); fi
	echo $_r >"$_job.late" && mv -f "$_job.late" "$_job.rc"
}
