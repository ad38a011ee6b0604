# Records about files, which records.go parses. A record is a letter, fields
# and the file's name, ended by "//" and a newline: names have no double slash.
_format='%f:%u:%g:%s:%i:%d:%h:%b:%o:%t:%T:%.9X:%.9Y:%.9Z:%U:%G:%n//'
_newline='
'

# _links FOLLOW PATH... describes those of the paths that are links.
_links() {
	_follow=$1
	shift
	for _p; do
		[ -L "$_p" ] || continue
		printf 'L%s//\n' "$_p"
		readlink "$_p" 2>/dev/null
		printf '\0'
		[ "$_follow" = 0 ] || [ ! -e "$_p" ] || stat -Lc "F$_format" "$_p" 2>/dev/null
	done
}

# _sums PROGRAM PATH... hashes the readable regular files, in one go where
# their names cannot upset the program's output.
_sums() {
	_program=$1
	shift
	# Positions, since a list that is rebuilt for each of thousands of names is slow.
	_i=0 _plain=
	for _p; do
		_i=$((_i + 1))
		[ -f "$_p" ] && [ -r "$_p" ] || continue
		case $_p in
		*\\* | *[![:print:]]*) printf 'C%s//\n' "$_p"; "$_program" <"$_p" 2>/dev/null || echo ;;
		*) _plain="$_plain \"\${$_i}\"" ;;
		esac
	done
	[ -z "$_plain" ] || eval "$_program$_plain" 2>/dev/null
}
