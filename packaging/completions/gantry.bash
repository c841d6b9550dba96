# shellcheck shell=bash
# `gantry --complete` knows the commands. A line that starts with a colon asks for the shell's help.
_gantry() {
  local line word words=() current=$2
  # Bash makes three words of --option=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  [[ $current != = ]] || current=
  COMPREPLY=()
  while IFS=$'\t' read -r line _; do
    case $line in
      :files) word='file' ;;
      :folders) word=directory ;;
      :programs) word='command' ;;
      *) COMPREPLY+=("$line") && continue ;;
    esac
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -A "$word" -- "$current")
  done < <("${1/#\~\//$HOME/}" --complete "${words[@]}" "$current" 2>/dev/null)
}

complete -F _gantry gantry
