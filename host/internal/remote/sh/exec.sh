# Before each command the controller defines _enter, which sets its environment
# and folder, and _feed, which prints its input.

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

_last_pid() { { read -r _pid _pid _pid _pid _pid </proc/loadavg; } 2>/dev/null || _pid=0; }

# _alone FIRST-PID fails unless it is certain that no process born since holds
# this shell's output, where it could write into the result of a later command.
_alone() {
	_last_pid
	[ "$_pid" -gt "$1" ] && [ $((_pid - $1)) -lt 2000 ] || return
	while [ "$_pid" -gt "$1" ]; do
		if [ -d /proc/$_pid ]; then
			[ -r /proc/$_pid/fd ] || _stranger $_pid || return
			for _p in /proc/$_pid/fd/1 /proc/$_pid/fd/2; do
				if [ $_p -ef /proc/$$/fd/3 ] || [ $_p -ef /proc/$$/fd/4 ]; then return 1; fi
			done
		fi
		_pid=$((_pid - 1))
	done
}

# _stranger PID judges another user's process, whose descriptors we may not see.
# Whatever a command has left behind is an orphan or still in our session.
_stranger() {
	read -r _c </proc/$$/stat || return
	# After the name come the state, the parent, the group and the session.
	set -- "$1" ${_c##*) }
	_ours=$5
	read -r _c <"/proc/$1/stat" || return 0
	set -- ${_c##*) }
	[ "$2" != 1 ] && [ "$4" != "$_ours" ]
} 2>/dev/null

# _ready ARGV... enters the command's surroundings and finds its program.
_ready() {
	_login
	_enter || { echo ' _unready'; return 1; }
	_locate "$1" "$PATH" || { echo " _noprogram $?"; return 1; }
}

# exec finds programs only, never a builtin, but would take a dash for an option.
_exec() {
	case $1 in -*) shift; set -- "$_to" "$@" ;; esac
	exec "$@"
}

_child() {
	_ready "$@" || return
	if [ "$_input" = 1 ]; then
		_feed 2>/dev/null | (exec >&3 2>&4 3>&- 4>&-; _exec "$@")
	else
		(exec </dev/null >&3 2>&4 3>&- 4>&-; _exec "$@")
	fi
	echo " _status $?"
}

# _unwatched SUBJECT ARGV... does what _child and its capture do with one fork in place of two.
_unwatched() {
	[ -e "$1" ] || [ -L "$1" ] && shift && _locate "$1" "$_login_path" || { _said=" _noprogram $?"; return; }
	(_login; _enter; exec </dev/null >&3 2>&4 3>&- 4>&- 5<&- 6<&- 7<&- 8<&-; _exec "$@")
	_r=$? _said=
	[ $_r -gt 192 ] || _said=signal
	_said="$_said _status $_r"
}

# _run HAS-INPUT ARGV..., or _run unwatched SUBJECT ARGV... The capture takes what the
# shell itself says of the command, such as "Killed", which tells a signal from a
# status above 128.
_run() {
	_input=$1
	shift
	[ -z "$_tty" ] || _spool || return
	_first=
	[ $_input = unwatched ] || { _last_pid; _first=$_pid; }
	_m run
	if [ $_input = unwatched ]; then
		_unwatched "$@"
		_report
	elif [ -z "${BASH_VERSION-}" ]; then
		_said=$(_child "$@" 2>&1 5<&- 6<&- 7<&- 8<&-)
		_report
	else
		# bash says nothing inside a command substitution.
		_child "$@" 2>&1 5<&- 6<&- 7<&- 8<&- | { IFS= read -rd '' _said; _said=${_said%?}; _report; }
	fi 2>/dev/null
	_verdict=$?
	[ $_verdict -le 1 ] || { _said=; _report; } # it was killed along with the command
	[ -z "$_first" ] || _alone "$_first" || _bye=bye _linger=1
	if [ -n "$_tty" ]; then cat <&5; _m stderr; else _m >&4; fi
}

_report() {
	printf '%sstdout\n%s%sran\n' "$_N" "$_said" "$_N"
	case $_said in *' _status 0') ;; *) return 1 ;; esac
}

# A terminal has one stream, so stderr waits in a file that has no name.
_spool() {
	_staged=$_tmp
	_scratch && _create "$_base/wasible-$_tag-$$-$_probe" && exec 4>>"$_tmp" 5<"$_tmp" && _unstage
	_r=$?
	_tmp=$_staged
	return $_r
}

_validate() { _run 0 "$@" && { [ $_verdict = 0 ] || _no rejected ''; }; }

_children() {
	if [ -r "/proc/$1/task/$1/children" ]; then cat /proc/$1/task/*/children; else pgrep -P "$1"; fi 2>/dev/null
}

# _kill PID ends a process and all below it. Stopped first, it can start no more.
_kill() {
	kill -STOP "$1" 2>/dev/null
	for _p in $(_children "$1"); do _kill "$_p"; done
	kill -KILL "$1" 2>/dev/null
}

# _interrupt SHELL FOR-GOOD ends what another kept shell is running. The signal
# makes that shell tidy up and leave, instead of going on with its batch.
_interrupt() {
	[ "$2" = 0 ] || kill -TERM "$1"
	for _p in $(_children "$1"); do _kill "$_p"; done
}

# _detach PREFIX SECONDS ARGV... The shell retires afterwards, so that no later
# command shares a process group with the job.
_detach() {
	_job=$1 _limit=$2
	shift 2
	_said=$(exec 2>&1; _ready "$@" && echo ' _status 0')
	_m run
	_report || return
	rm -f "$_job.rc" "$_job.out" "$_job.err" "$_job.in" "$_job.late" &&
		_create "$_job.out" && _create "$_job.err" && _create "$_job.in" && _feed >>"$_job.in" || return
	_tmp= _bye=bye
	(trap '' HUP; exec </dev/null >/dev/null 2>&1 3>&- 4>&- 5<&- 6<&- 7<&- 8<&-; _supervise "$@" &)
}

_supervise() {
	(exec <"$_job.in" >>"$_job.out" 2>>"$_job.err"; rm -f "$_job.in"; _ready "$@" && _exec "$@") &
	_worker=$! _guard=
	if [ "$_limit" != 0 ]; then
		(sleep "$_limit" && true >"$_job.late" && _kill $_worker) &
		_guard=$!
	fi
	wait $_worker
	_r=$?
	if [ -e "$_job.late" ]; then _r=timeout; wait $_guard; elif [ -n "$_guard" ]; then _kill $_guard; fi
	echo $_r >"$_job.late" && mv -f "$_job.late" "$_job.rc"
}
