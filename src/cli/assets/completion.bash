# Completion of jostle for bash. Where it offers nothing, bash offers file names.
_jostle() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} i
    local flags='' choices=''
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then _command_offset $((i + 1)); fi
        return
    done
    # bash makes three words of --flag=value.
    [[ $word != = ]] || word=
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}

    case "${COMP_WORDS[1]}:$before" in
@CHOICES@
    esac
    case ${COMP_WORDS[1]} in
@FLAGS@
    esac
    if ((COMP_CWORD == 1)) || [[ $before == help ]]; then
        choices='@COMMANDS@'
        flags='--help --version'
    fi
    [[ $word != -* ]] || choices=$flags
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _jostle jostle
