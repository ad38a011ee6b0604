# Types the line in $1 and a tab at an interactive zsh, and prints the line that results.
zmodload zsh/zpty
zpty typist zsh -f -i
zpty -w typist 'fpath=($USR/share/zsh/vendor-completions $fpath); autoload -U compinit; compinit -u; compdef _wasible ansible-playbook'
zpty -w typist 'show() { print -r -- "<<$BUFFER>""> " }; zle -N show; bindkey "^T" show; print RE""ADY'
zpty -r typist screen '*READY*'
zpty -wn typist "$1"$'\t\C-t'
zpty -r typist screen '*>>*'
zpty -d typist
print -r -- ${screen##*<<}
