#compdef gantry
# `gantry --complete` knows the commands. A line that starts with a colon asks for the shell's help.

local line result=1
local -a candidates before
before=("${(@Q)words[2,CURRENT-1]}")
compset -P 1 '--[^=]##=' && before+=(${IPREFIX%=})
for line in ${(f)"$(${~words[1]} --complete "${before[@]}" "$PREFIX" 2>/dev/null)"}; do
  case $line in
    :files) _files && result=0 ;;
    :folders) _files -/ && result=0 ;;
    :programs) _command_names -e && result=0 ;;
    *) candidates+=(${line/$'\t'/:}) ;;
  esac
done
_describe gantry candidates && result=0
return result
