# `gantry --complete` knows the commands. A line that starts with a colon asks for the shell's help.
function __gantry_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l option ''
    if string match -qr -- '^--[^=]+=' "$current"
        set -l parts (string split -m 1 = -- $current)
        set -a words $parts[1]
        set option $parts[1]=
        set current $parts[2]
    end
    for line in ($words[1] --complete $words[2..] "$current" 2>/dev/null)
        switch $line
            case :files
                printf '%s\n' $option(__fish_complete_path "$current")
            case :folders
                printf '%s\n' $option(__fish_complete_directories "$current")
            case :programs
                complete -C "$current"
            case '*'
                printf '%s\n' $option$line
        end
    end
end

complete -c gantry -f -a '(__gantry_complete)'
