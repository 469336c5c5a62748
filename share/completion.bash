# Bash completion for each of the toolkit's programs. All that it knows comes from the program's --help.

_taern() {
    local current=$2 previous=$3 help words=
    help=$("${1/#\~/$HOME}" --help 2>/dev/null) || return
    # Bash splits --format=js into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=
    local choices='([a-z0-9_-]+(\|[a-z0-9_-]+)+)'
    if [[ $current == -* ]]; then
        words=$(sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help")
    elif [[ $previous == --* && $help =~ \ "$previous"\ $choices ]] ||
        [[ $COMP_CWORD == 1 && $help =~ \[OPTION\]\.\.\ $choices ]]; then
        words=${BASH_REMATCH[1]//|/ }
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# Installed once under each program's name.
complete -o default -F _taern "${BASH_SOURCE[0]##*/}"
