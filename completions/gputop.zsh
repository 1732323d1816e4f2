#compdef @gputop@
# Zsh completion. The commands and options come from --help, so they are always this version's.

local program=$words[1] command line values
local -a commands specs match mbegin mend
local -A choices=(
    --counters '(auto pipeline list)'
    --detail '(light auto full)'
    --frame '(auto swap finish flush readpixels group\:)'
    --trigger '(hitch)'
    --format '(csv trace folded pprof mangohud shaders)'
)

for line in ${(f)"$($program --help | sed -n '/^Commands/,/^$/p')"}; do
    [[ $line =~ '^  ([a-z]+) +(.*)' ]] && commands+=("$match[1]:$match[2]")
done
if ((CURRENT > 2 && $commands[(I)${(b)words[2]}:*])); then
    command=$words[2]
    shift words
    ((CURRENT--))
fi

for line in ${(f)"$($program $command --help)"}; do
    [[ $line =~ '^  (-[a-z], )?(--[a-z0-9-]+)( [^ ]+)? *(.*)' ]] || continue
    values=${match[3]:+:value:${choices[$match[2]]:-_files}}
    specs+=("*$match[2][${match[4]//[][]/}]$values")
    [[ -z $match[1] ]] || specs+=("${match[1]%, }[${match[4]//[][]/}]$values")
done

case $command in
'')
    ((CURRENT > 2)) || _describe command commands
    ;&
record | doctor) _arguments -S -A '-*' $specs '*::program:_normal' ;;
attach) _arguments $specs ':process:_pids' ;;
*) _arguments $specs '*:file:_files' ;;
esac
