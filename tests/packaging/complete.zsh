# complete.zsh SHELL SHARE LINE prints what SHELL makes of LINE and a Tab, with the completions under SHARE.
shell=$1 share=$2 line=$3

if [[ $shell == fish ]]; then
  exec fish --no-config -c 'source $argv[1]; complete -C $argv[2]' $share/fish/vendor_completions.d/corr.fish $line
fi

# The other two complete only in a terminal. A stand-in for corr echoes the line once it is completed.
zmodload zsh/zpty
if [[ $shell == bash ]]; then
  zpty terminal 'TERM=dumb bash --norc -i'
  zpty -w terminal "source $share/bash-completion/completions/corr"
else
  zpty terminal 'TERM=dumb zsh -f -i'
  zpty -w terminal "fpath=($PWD/$share/zsh/site-functions \$fpath); autoload -U compinit; compinit -u"
fi
zpty -w terminal 'corr() { echo "got" "$@"; }; echo "is" ready'
zpty -r terminal screen '*is ready*'
zpty -w terminal "$line"$'\t'
zpty -r terminal screen '*got *'$'\n'
zpty -d terminal
print -r -- "${screen##*got }"
