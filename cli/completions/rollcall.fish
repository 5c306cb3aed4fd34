function __rollcall_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l partial (commandline -ct)
    set -l candidates (rollcall __complete $words "$partial")
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$partial"
    end
end
complete -c rollcall -f -a '(__rollcall_complete)'
