# Prints what bash offers for the line in $1.
. /usr/share/bash-completion/bash_completion
. "$USR/share/bash-completion/completions/wasible"
complete -o default -F __start_wasible ansible-playbook

read -ra COMP_WORDS <<<"$1"
COMP_LINE=$1 COMP_POINT=${#1} COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
"$(complete -p "${COMP_WORDS[0]}" | sed -E 's/.*-F (\S+).*/\1/')"
printf '%s\n' "${COMPREPLY[@]}"
