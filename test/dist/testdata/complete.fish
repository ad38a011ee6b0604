# Prints what fish offers for the line in $argv[1].
set fish_complete_path $USR/share/fish/vendor_completions.d
complete -c ansible-playbook --wraps 'wasible playbook'
complete --do-complete $argv[1]
