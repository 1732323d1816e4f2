# shellcheck shell=bash
# Bash completion. The commands and options come from --help, so they are always this version's.

_gputop_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

_gputop() {
    local commands command='' first=1 help i
    COMPREPLY=()
    commands=$("$1" --help 2>/dev/null | sed -nE '/^Commands/,/^$/s/^  ([a-z]+) .*/\1/p' | xargs)

    if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
        command=${COMP_WORDS[1]}
        first=2
    fi
    help=$("$1" ${command:+"$command"} --help 2>/dev/null)

    case $3 in
    --counters) _gputop_offer -W 'auto pipeline list' && return ;;
    --detail) _gputop_offer -W 'light auto full' && return ;;
    --frame) _gputop_offer -W 'auto swap finish flush readpixels group:' && return ;;
    --trigger) _gputop_offer -W 'hitch' && return ;;
    --format) _gputop_offer -W 'csv trace folded pprof mangohud shaders' && return ;;
    esac

    # The words after the program's name are the program's own.
    for ((i = first; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} != -* && $command =~ ^(|record|doctor)$ ]]; then
            return
        elif grep -qE -- "^  (-., )?${COMP_WORDS[i]}(, --[a-z-]+)? [^ ]" <<<"$help"; then
            ((++i == COMP_CWORD)) && return
        fi
    done

    if [[ $2 == -* ]]; then
        _gputop_offer -W "$(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")"
    elif [[ $command == attach ]]; then
        _gputop_offer -W "$(cd /proc && echo [0-9]*)"
    elif [[ $command =~ ^(|record|doctor)$ && $2 != */* ]]; then
        ((COMP_CWORD > 1)) || _gputop_offer -W "$commands"
        [[ -z $2 ]] || _gputop_offer -c
    fi
}

complete -o default -F _gputop @gputop@
