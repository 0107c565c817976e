#compdef jostle
_jostle() {
    local -a commands=(
@COMMANDS@
    )
    local dashes=${words[(i)--]}
    if ((dashes < CURRENT)); then
        shift dashes words
        ((CURRENT -= dashes))
        _normal
        return
    fi
    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
        _describe command commands
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
@FLAGS@
    esac
}
if [[ $funcstack[1] == _jostle ]]; then _jostle "$@"; else compdef _jostle jostle; fi
