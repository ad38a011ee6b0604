# Reaching a socket through a program, where an SSH tunnel will not do. A shell
# is given this only when it is about to become that program. The mark "relay"
# says that bytes may flow, or after a probe that something listens.

_has() { _locate "$1" "$PATH"; }
_nc_has() { case $(nc -h 2>&1) in *"$1"*) ;; *) return 1 ;; esac; }

_through() {
	if [ "$_probing" = 1 ]; then "$@" </dev/null && _m relay; exit; fi
	_m relay
	exec "$@" 2>&4
}

# _relay_tcp PROBING HOST PORT
_relay_tcp() {
	_probing=$1
	case $2 in *:*) _address="TCP:[$2]:$3" ;; *) _address=TCP:$2:$3 ;; esac
	if _has bash; then
		exec bash -c 'exec 7<>"/dev/tcp/$2/$3" || exit; echo "$4relay"; [ "$1" = 1 ] && exit
			{ cat >&7; kill $$; } <&0 2>/dev/null & exec cat <&7' bash "$@" "$_N"
	elif _has socat; then
		_through socat - "$_address"
	elif _has nc; then
		[ "$1" = 1 ] && _nc_has -z && _through nc -z "$2" "$3"
		_through nc "$2" "$3"
	fi
	_m none
}

# _relay_unix PROBING SOCKET
_relay_unix() {
	_probing=$1
	if _has socat; then
		_through socat - "UNIX-CONNECT:\"$2\""
	elif _has nc && _nc_has -U; then
		[ "$1" = 1 ] && _through nc -zU "$2"
		_through nc -U "$2"
	elif _has docker; then
		_through docker -H "unix://$2" system dial-stdio
	fi
	_m none
}
